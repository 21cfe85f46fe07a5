#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/diff/changes.hpp"

namespace zonetrace::trace::diffing {
namespace {

/// Null unless there are runs enough to choose one.
const Trend* steady_trend(const Change& change) {
  return change.noise && !change.trends.empty() && change.sides[0].total > 0
             ? &change.trends[change.steadiest()]
             : nullptr;
}

std::string_view unit_in_words(Metric metric) {
  return unit_of(metric) == Unit::duration ? "ns"
         : unit_of(metric) == Unit::bytes  ? "bytes"
                                           : name_of(metric);
}

/// Each cell with its column. `metric` is that of the zones, and times have their unit only if all rows are
/// times.
std::vector<std::pair<Column, Value>> diff_row(const Change& change, Metric metric,
                                               const DiffOptions& options, Verdict verdict) {
  using enum ColumnType;
  const auto& [before, after] = change.sides;
  // Nanoseconds and plain counts are integers; counts per call of a zone are not.
  const auto is_whole = [&](Metric of) { return !options.rules.per || unit_of(of) != Unit::none; };
  const ColumnType weight_type = is_whole(metric) ? integer : options.sets ? number : real;
  const auto weight = [&](const char* name, bool known, std::optional<double> amount) {
    return std::pair(Column{name, unit_of(metric), weight_type}, !known || !amount ? Value()
                                                                 : is_whole(change.metric)
                                                                     ? Value(rounded(*amount))
                                                                     : Value(*amount));
  };
  const auto calls = [](const Amount& side) {
    return side.runs != 0 && side.calls ? Value(rounded(*side.calls)) : Value();
  };
  const char* status = before.runs == 0            ? "added"
                       : after.runs == 0           ? "removed"
                       : !change.is_comparable()   ? "unknown"
                       : change.total_change() > 0 ? "grew"
                       : change.total_change() < 0 ? "shrank"
                                                   : "same";
  const Trend* const steady = steady_trend(change);
  const char* verdict_name = verdict == Verdict::passed   ? "passed"
                             : verdict == Verdict::failed ? "failed"
                                                          : "unknown";
  return {
      {{"path", {}, text}, change.path},
      {{"name", {}, text}, change.name},
      {{"status", {}, text}, status},
      {{"unit", {}, text}, unit_in_words(change.metric)},
      weight("old_total", before.runs != 0 && !before.total_is_unknown, before.total),
      weight("new_total", after.runs != 0 && !after.total_is_unknown, after.total),
      weight("total_change", change.is_comparable(), change.total_change()),
      weight("old_self", before.runs != 0 && !before.self_is_unknown, before.self),
      weight("new_self", after.runs != 0 && !after.self_is_unknown, after.self),
      weight("self_change", before.self && !before.self_is_unknown && !after.self_is_unknown,
             change.self_change()),
      {{"growth", Unit::percent, real}, change.growth()},
      {{"old_calls", {}, integer}, calls(before)},
      {{"new_calls", {}, integer}, calls(after)},
      {{"failed", {}, integer}, verdict == Verdict::failed},
      {{"kind", {}, text}, change.kind},
      {{"noise", Unit::percent, real}, change.percent_of_old(change.noise)},
      {{"stands_out", {}, integer}, change.noise ? Value(change.stands_out()) : Value()},
      {{"old_runs", {}, integer}, before.runs},
      {{"new_runs", {}, integer}, after.runs},
      {{"verdict", {}, text}, options.rules.fail_above ? verdict_name : nullptr},
      {{"steady_growth", Unit::percent, real}, steady ? Value(steady->percent(steady->change())) : Value()},
      {{"steady_noise", Unit::percent, real}, steady ? Value(steady->percent(*steady->noise)) : Value()}};
}

/// More frames take more time, which says nothing about the code.
std::optional<std::string> note_on_lengths(const std::vector<Change>& changes) {
  const Change* const largest = largest_repeated_zone(changes);
  if (largest == nullptr) return std::nullopt;
  const std::int64_t before = rounded(*largest->sides[0].calls);
  const std::int64_t after = rounded(*largest->sides[1].calls);
  if (std::abs(after - before) <= before / 50) return std::nullopt;
  return fmt::format("'{0}' has {1} in OLD and {2} in NEW; if the runs differ in length, add --per '{0}'",
                     largest->name, text::format_count(before, "call"), text::format_count(after));
}

std::string note_on_runs(const Runs& runs, bool noise_is_known) {
  if (!noise_is_known) return "with one run on each side, noise is unknown";
  return fmt::format("medians of {} in OLD and {} in NEW",
                     text::format_count(static_cast<std::int64_t>(runs.sides[0].size()), "run"),
                     runs.sides[1].size());
}

std::vector<std::string> main_columns_for(const std::vector<Change>& changes) {
  const Change& whole = changes.front();
  const bool totals_are_blurred = std::ranges::any_of(changes, [](const Change& change) {
    const Trend* const steady = steady_trend(change);
    return steady != nullptr && change.percent_of_old(change.noise) > 2 * steady->percent(*steady->noise) + 1;
  });
  if (totals_are_blurred)
    return {"old_total",     "new_total",    "growth",     "noise",
            "steady_growth", "steady_noise", "stands_out", "path"};
  if (whole.noise)
    return {"old_total", "new_total", "growth", "noise", "stands_out", "self_change", "status", "path"};
  if (!whole.sides[0].calls) return {"old_total", "new_total", "growth", "self_change", "status", "path"};
  return {"old_total", "new_total", "growth", "self_change", "old_calls", "new_calls", "status", "path"};
}

}  // namespace

Diff report(const Runs& runs, Metric metric, const DiffOptions& options) {
  const std::vector<Change> changes = changes_of(runs, metric, options);
  const Change& whole = changes.front();
  const bool noise_is_known = runs.sides[0].size() + runs.sides[1].size() > 2;
  const DiffRules& rules = options.rules;

  Diff diff;
  std::vector<Column> columns;
  for (const auto& cell : diff_row(whole, metric, options, {})) columns.push_back(cell.first);
  TableBuilder rows(columns);
  std::int64_t hidden = 0;
  const std::vector<Judgement> judgements =
      rules.fail_above ? apply_gate(runs, changes, rules, diff) : std::vector<Judgement>(changes.size());
  for (std::size_t row = 0; row < changes.size(); ++row) {
    const Change& change = changes[row];
    const bool is_news = !change.is_comparable() || !judgements[row].sentence.empty();
    const bool is_noise = noise_is_known && !change.stands_out();
    const bool slight = std::max(std::abs(change.self_change()), std::abs(change.total_change())) <
                        whole.sides[0].total / 1000;
    if (options.only_changes && row > 0 && change.kind == "zone" && (slight || is_noise) && !is_news) {
      ++hidden;
    } else {
      for (const auto& cell : diff_row(change, metric, options, judgements[row].verdict))
        rows.add_cell(cell.second.cell());
    }
  }
  diff.table = std::move(rows).finish();
  diff.main_columns = main_columns_for(changes);

  if (options.sets) diff.table.add_note(note_on_runs(runs, noise_is_known));
  if (hidden > 0) {
    diff.table.add_note(
        fmt::format("left out {} that changed by less than {}0.1% of the whole; --format csv has all",
                    text::format_count(hidden, options.flat ? "zone" : "path"),
                    noise_is_known ? "their noise, or than " : ""));
  }
  if (!options.metric && metric == Metric::bytes) {
    diff.table.add_note("these are all bytes allocated; --weight live-bytes compares what was not freed");
  } else if (!options.metric && metric != Metric::time) {
    diff.table.add_note(fmt::format("these are {}, as one side or both hold no times", name_of(metric)));
  }
  if (rules.per) diff.table.add_note(fmt::format("{} per call of '{}'", name_of(metric), *rules.per));
  if (const auto note = note_on_lengths(changes); note && !rules.per) diff.table.add_note(*note);
  return diff;
}

}  // namespace zonetrace::trace::diffing
