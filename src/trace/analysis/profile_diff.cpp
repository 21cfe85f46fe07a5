#include "trace/analysis/profile_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/name_pattern.hpp"

namespace zonetrace::trace {
namespace diffing {
namespace {

using profiles::CallTree;

constexpr std::array<std::string_view, 2> side_names = {"OLD", "NEW"};

struct Amounts {
  bool present = false;
  std::int64_t calls = 0, self = 0, total = 0;
  /// Of its own side's whole.
  double share = 0;
};

/// The paths of both sides in one tree. The root stands for the whole.
struct Comparison {
  Metric metric = Metric::time;
  CallTree paths;
  std::vector<std::array<Amounts, 2>> amounts{1};
  /// The calls of the `per` zone, or 1.
  std::array<double, 2> divisor = {1, 1};

  double value(CallTree::Id id, std::size_t side, std::int64_t Amounts::*number) const {
    return static_cast<double>(amounts[id][side].*number) / divisor[side];
  }
  double change(CallTree::Id id, std::int64_t Amounts::*number) const {
    return value(id, 1, number) - value(id, 0, number);
  }
  /// Empty if there was nothing to grow from.
  std::optional<double> growth(CallTree::Id id) const {
    const double before = value(id, 0, &Amounts::total);
    return before > 0 ? std::optional(100 * change(id, &Amounts::total) / before) : std::nullopt;
  }
  std::string path(CallTree::Id id) const { return id == CallTree::root ? "(all)" : paths.path(id); }
};

Result<Metric> common_metric(const std::array<CallTree, 2>& sides, std::optional<Metric> asked) {
  for (std::size_t side = 0; side < 2; ++side) {
    if (sides[side].path_count() == 0)
      return Error{fmt::format("{} has no zones to compare", side_names[side])};
    if (asked && !has_metric(sides[side], *asked)) {
      return Error{fmt::format("{} holds no {}", side_names[side], name_of(*asked)), ErrorKind::bad_argument};
    }
  }
  for (const Metric metric : {Metric::time, Metric::samples, Metric::calls}) {
    if (has_metric(sides[0], asked.value_or(metric)) && has_metric(sides[1], asked.value_or(metric)))
      return asked.value_or(metric);
  }
  return Error{
      "OLD and NEW have neither times, samples nor calls in common; 'convert --format folded' can give both "
      "one unit"};
}

Result<double> calls_of(const CallTree& tree, const std::string& zone, std::string_view side) {
  const NamePattern pattern(zone);
  std::int64_t calls = 0;
  std::vector<std::string_view> names;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (pattern.matches(tree[id].name)) profiles::add_to(calls, tree[id].measures.calls);
    names.emplace_back(tree[id].name);
  }
  if (calls > 0) return static_cast<double>(calls);
  return Error{fmt::format("--per: {} has no calls of '{}'{}", side, zone,
                           has_metric(tree, Metric::calls) ? suggest_names(zone, names)
                                                           : "; folded stacks count none"),
               ErrorKind::bad_argument};
}

void add_side(Comparison& both, std::size_t side, const WeighedTree& tree) {
  std::vector<CallTree::Id> ids(tree.paths.path_count() + 1, CallTree::root);
  for (CallTree::Id id = 1; id < ids.size(); ++id) {
    const CallTree::Node& node = tree.paths[id];
    ids[id] = both.paths.child(ids[node.parent], node.name);
    both.amounts.resize(both.paths.path_count() + 1);
    both.amounts[ids[id]][side] = {true, node.measures.calls, tree.self[id], tree.total[id],
                                   tree.share_of(tree.total[id])};
  }
  both.amounts[CallTree::root][side] = {true, tree.paths.sum(&profiles::Measures::calls), tree.whole(),
                                        tree.whole(), 100};
}

/// Nanoseconds and plain counts are integers; counts per call of a zone are not.
Value shown(const Comparison& both, const DiffOptions& options, double number) {
  if (options.per && both.metric != Metric::time) return number;
  return std::llround(std::clamp(number, -9e18, 9e18));
}

std::vector<Value> row_of(const Comparison& both, const DiffOptions& options, CallTree::Id id, bool failed) {
  const auto& [before, after] = both.amounts[id];
  const double total_change = both.change(id, &Amounts::total);
  const char* status = !before.present    ? "added"
                       : !after.present   ? "removed"
                       : total_change > 0 ? "grew"
                       : total_change < 0 ? "shrank"
                                          : "same";
  std::vector<Value> row = {both.path(id), id == CallTree::root ? "(all)" : both.paths[id].name, status,
                            both.metric == Metric::time ? "ns" : name_of(both.metric)};
  for (const auto number : {&Amounts::total, &Amounts::self}) {
    for (std::size_t side = 0; side < 2; ++side) {
      row.push_back(both.amounts[id][side].present ? shown(both, options, both.value(id, side, number))
                                                   : Value());
    }
    row.push_back(shown(both, options, both.change(id, number)));
  }
  row.emplace_back(both.growth(id));
  for (std::size_t side = 0; side < 2; ++side) {
    const bool counted = both.amounts[id][side].present && both.amounts[CallTree::root][side].calls > 0;
    row.push_back(counted ? Value(both.amounts[id][side].calls) : Value());
  }
  row.emplace_back(failed ? 1 : 0);
  return row;
}

std::vector<Column> columns_for(Metric metric) {
  const Unit unit = metric == Metric::time ? Unit::duration : Unit::none;
  return {{"path"},
          {"name"},
          {"status"},
          {"unit"},
          {"old_total", unit},
          {"new_total", unit},
          {"total_change", unit},
          {"old_self", unit},
          {"new_self", unit},
          {"self_change", unit},
          {"growth", Unit::percent},
          {"old_calls"},
          {"new_calls"},
          {"failed"}};
}

std::string failure_text(const Comparison& both, CallTree::Id id) {
  const auto total = [&](std::size_t side) {
    const double value = both.value(id, side, &Amounts::total);
    if (value < 1000 && both.metric != Metric::time)
      return fmt::format("{:.4g} {}", value, name_of(both.metric));
    return format_weight(std::llround(std::min(value, 9e18)), both.metric);
  };
  return fmt::format("{} grew by {:.1f}%, from {} to {}", both.path(id), *both.growth(id), total(0),
                     total(1));
}

/// More frames take more time, which says nothing about the code.
std::optional<std::string> note_on_lengths(const Comparison& both) {
  CallTree::Id largest = CallTree::root;
  for (CallTree::Id id = 1; id < both.amounts.size(); ++id) {
    const auto& [before, after] = both.amounts[id];
    if (std::min(before.calls, after.calls) < 2) continue;
    if (largest == CallTree::root || before.total > both.amounts[largest][0].total) largest = id;
  }
  const auto& [before, after] = both.amounts[largest];
  if (largest == CallTree::root || std::abs(after.calls - before.calls) <= before.calls / 50)
    return std::nullopt;
  return fmt::format("'{0}' has {1} in OLD and {2} in NEW; if the runs differ in length, add --per '{0}'",
                     both.paths[largest].name, text::format_count(before.calls, "call"),
                     text::format_count(after.calls));
}

Diff report(const Comparison& both, const DiffOptions& options) {
  std::vector<CallTree::Id> ids = both.paths.depth_first();
  const auto size_of_change = [&](CallTree::Id id) {
    return std::pair(std::abs(both.change(id, &Amounts::self)), std::abs(both.change(id, &Amounts::total)));
  };
  std::stable_sort(ids.begin(), ids.end(),
                   [&](auto a, auto b) { return size_of_change(a) > size_of_change(b); });
  ids.insert(ids.begin(), CallTree::root);

  Diff diff;
  TableBuilder rows(columns_for(both.metric));
  std::int64_t hidden = 0;
  for (const CallTree::Id id : ids) {
    const bool matters = std::max(both.amounts[id][0].share, both.amounts[id][1].share) >= options.min_share;
    // The margin keeps a growth of exactly the threshold from failing by a rounding error.
    const bool failed = matters && options.fail_above && both.growth(id) > *options.fail_above + 1e-9;
    if (failed) diff.failures.push_back(failure_text(both, id));
    const auto [own_change, total_change] = size_of_change(id);
    const bool slight =
        std::max(own_change, total_change) < both.value(CallTree::root, 0, &Amounts::total) / 1000;
    if (options.only_changes && id != CallTree::root && slight && !failed) {
      ++hidden;
    } else {
      rows.add_row(row_of(both, options, id, failed));
    }
  }
  diff.table = std::move(rows).finish();
  diff.main_columns = {"old_total", "new_total", "growth", "self_change",
                       "old_calls", "new_calls", "status", "path"};
  if (both.amounts[CallTree::root][0].calls == 0)
    std::erase_if(diff.main_columns, [](const auto& name) { return name.ends_with("_calls"); });
  if (hidden > 0) {
    diff.table.add_note(
        fmt::format("left out {} that changed by less than 0.1% of the whole; --format csv has all",
                    text::format_count(hidden, options.flat ? "zone" : "path")));
  }
  if (!options.metric && both.metric != Metric::time) {
    diff.table.add_note(fmt::format("these are {}, as one side or both hold no times", name_of(both.metric)));
  }
  if (options.per)
    diff.table.add_note(fmt::format("{} per call of '{}'", name_of(both.metric), *options.per));
  if (const auto note = note_on_lengths(both); note && !options.per) diff.table.add_note(*note);
  return diff;
}

}  // namespace
}  // namespace diffing

Result<Diff> diff_profiles(const profiles::Data& before, const profiles::Data& after,
                           const DiffOptions& options) {
  std::array<profiles::CallTree, 2> sides = {before.merged(), after.merged()};
  const Result<Metric> metric = diffing::common_metric(sides, options.metric);
  if (!metric) return metric.error();
  if (*metric == Metric::calls && options.fail_above && !options.metric) {
    return Error{
        "OLD and NEW share neither times nor samples, so the gate would miss a slowdown; to gate on calls, "
        "add --weight calls"};
  }
  const std::int64_t intervals[] = {before.run.sampling.interval, after.run.sampling.interval};
  if (*metric == Metric::samples && intervals[0] != intervals[1] && intervals[0] != 0 && intervals[1] != 0) {
    return Error{fmt::format(
        "OLD was sampled every {} and NEW every {}, so their samples do not compare; use --weight time",
        text::format_duration(intervals[0]), text::format_duration(intervals[1]))};
  }
  diffing::Comparison both{*metric};
  for (std::size_t side = 0; side < 2; ++side) {
    if (options.per) {
      const Result<double> calls = diffing::calls_of(sides[side], *options.per, diffing::side_names[side]);
      if (!calls) return calls.error();
      both.divisor[side] = *calls;
    }
    const WeighedTree tree = weigh(std::move(sides[side]), *metric);
    options.flat ? diffing::add_side(both, side, invert(tree, 1, 0)) : diffing::add_side(both, side, tree);
  }
  return diffing::report(both, options);
}

}  // namespace zonetrace::trace
