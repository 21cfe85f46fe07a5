#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/diff/gate.hpp"

namespace zonetrace::trace::diffing {
namespace {

/// Times have their unit only if all rows are times.
std::vector<Column> diff_columns(Metric metric, const DiffOptions& options) {
  using enum ColumnType;
  const Unit unit = metric == Metric::time ? Unit::duration : Unit::none;
  // Counts per call of a zone are reals, while the start and frame times of sets are always integers.
  const ColumnType weight = !options.rules.per || metric == Metric::time ? integer
                            : options.sets                               ? number
                                                                         : real;
  return {{"path", {}, text},
          {"name", {}, text},
          {"status", {}, text},
          {"unit", {}, text},
          {"old_total", unit, weight},
          {"new_total", unit, weight},
          {"total_change", unit, weight},
          {"old_self", unit, weight},
          {"new_self", unit, weight},
          {"self_change", unit, weight},
          {"growth", Unit::percent, real},
          {"old_calls", {}, integer},
          {"new_calls", {}, integer},
          {"failed", {}, integer},
          {"kind", {}, text},
          {"noise", Unit::percent, real},
          {"stands_out", {}, integer},
          {"old_runs", {}, integer},
          {"new_runs", {}, integer},
          {"verdict", {}, text},
          {"steady_growth", Unit::percent, real},
          {"steady_noise", Unit::percent, real}};
}

/// Null unless there are runs enough to choose one.
const Trend* steady_trend(const Change& change) {
  return change.noise && !change.trends.empty() && change.sides[0].total > 0
             ? &change.trends[change.steadiest()]
             : nullptr;
}

std::vector<Value> diff_row(const Change& change, const DiffOptions& options, Verdict verdict) {
  const auto& [before, after] = change.sides;
  // Nanoseconds and plain counts are integers; counts per call of a zone are not.
  const auto weight = [&](bool known, std::optional<double> number) {
    if (!known || !number) return Value();
    return options.rules.per && change.metric != Metric::time ? Value(*number) : Value(rounded(*number));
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
  return {change.path,
          change.name,
          status,
          change.metric == Metric::time ? "ns" : name_of(change.metric),
          weight(before.runs != 0 && !before.total_is_unknown, before.total),
          weight(after.runs != 0 && !after.total_is_unknown, after.total),
          weight(change.is_comparable(), change.total_change()),
          weight(before.runs != 0 && !before.self_is_unknown, before.self),
          weight(after.runs != 0 && !after.self_is_unknown, after.self),
          weight(before.self && !before.self_is_unknown && !after.self_is_unknown, change.self_change()),
          change.growth(),
          calls(before),
          calls(after),
          verdict == Verdict::failed,
          change.kind,
          change.percent_of_old(change.noise),
          change.noise ? Value(change.stands_out()) : Value(),
          before.runs,
          after.runs,
          !options.rules.fail_above ? Value()
                                    : Value(verdict == Verdict::passed   ? "passed"
                                            : verdict == Verdict::failed ? "failed"
                                                                         : "unknown"),
          steady ? Value(steady->percent(steady->change())) : Value(),
          steady ? Value(steady->percent(*steady->noise)) : Value()};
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
  const bool totals_are_blurred = std::any_of(changes.begin(), changes.end(), [](const Change& change) {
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
  TableBuilder rows(diff_columns(metric, options));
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
      rows.add_row(diff_row(change, options, judgements[row].verdict));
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
  if (!options.metric && metric != Metric::time)
    diff.table.add_note(fmt::format("these are {}, as one side or both hold no times", name_of(metric)));
  if (rules.per) diff.table.add_note(fmt::format("{} per call of '{}'", name_of(metric), *rules.per));
  if (const auto note = note_on_lengths(changes); note && !rules.per) diff.table.add_note(*note);
  return diff;
}

}  // namespace zonetrace::trace::diffing
