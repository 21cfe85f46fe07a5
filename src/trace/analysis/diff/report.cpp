#include <fmt/format.h>

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/diff/changes.hpp"

namespace zonetrace::trace::diffing {
namespace {

std::int64_t rounded(double number) { return std::llround(std::clamp(number, -9e18, 9e18)); }

/// Times have their unit only if all rows are times.
std::vector<Column> diff_columns(Metric metric) {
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
          {"failed"},
          {"kind"},
          {"noise", Unit::percent},
          {"stands_out"},
          {"old_runs"},
          {"new_runs"}};
}

std::vector<Value> diff_row(const Change& change, const DiffOptions& options, bool failed) {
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
                       : change.total_change() > 0 ? "grew"
                       : change.total_change() < 0 ? "shrank"
                                                   : "same";
  return {change.path,
          change.name,
          status,
          change.metric == Metric::time ? "ns" : name_of(change.metric),
          weight(before.runs != 0, before.total),
          weight(after.runs != 0, after.total),
          weight(change.is_comparable(), change.total_change()),
          weight(before.runs != 0, before.self),
          weight(after.runs != 0, after.self),
          weight(before.self.has_value(), change.self_change()),
          change.growth(),
          calls(before),
          calls(after),
          failed,
          change.kind,
          change.percent_of_old(change.noise),
          change.noise ? Value(change.stands_out()) : Value(),
          before.runs,
          after.runs};
}

std::string growth_text(const Change& change) {
  const auto total = [&](std::size_t side) {
    const double value = change.sides[side].total;
    if (value < 1000 && change.metric != Metric::time)
      return fmt::format("{:.4g} {}", value, name_of(change.metric));
    return format_weight(rounded(value), change.metric);
  };
  return fmt::format("{} grew by {:.1f}%, from {} to {}", change.path, *change.growth(), total(0), total(1));
}

std::string doubt_text(const Change& change) {
  if (!change.noise) return growth_text(change) + ", but too few runs have it to tell that from noise";
  return fmt::format("{}, but noise explains up to {:.1f}%; more runs would tell", growth_text(change),
                     *change.percent_of_old(change.noise));
}

/// More frames take more time, which says nothing about the code.
std::optional<std::string> note_on_lengths(const std::vector<Change>& changes) {
  const Change* largest = nullptr;
  for (const Change& change : std::span(changes).subspan(1)) {
    if (std::min(change.sides[0].calls, change.sides[1].calls).value_or(0) < 2) continue;
    if (largest == nullptr || change.sides[0].total > largest->sides[0].total) largest = &change;
  }
  if (largest == nullptr) return std::nullopt;
  const std::int64_t before = rounded(*largest->sides[0].calls);
  const std::int64_t after = rounded(*largest->sides[1].calls);
  if (std::abs(after - before) <= before / 50) return std::nullopt;
  return fmt::format("'{0}' has {1} in OLD and {2} in NEW; if the runs differ in length, add --per '{0}'",
                     largest->name, text::format_count(before, "call"), text::format_count(after));
}

std::string note_on_runs(const Runs& runs, bool noise_is_known) {
  if (!noise_is_known) return "with one run on each side, noise is unknown, and only the threshold decides";
  return fmt::format("medians of {} in OLD and {} in NEW",
                     text::format_count(static_cast<std::int64_t>(runs.sides[0].size()), "run"),
                     runs.sides[1].size());
}

std::vector<std::string> main_columns_for(const Change& whole) {
  if (whole.noise)
    return {"old_total", "new_total", "growth", "noise", "stands_out", "self_change", "status", "path"};
  if (!whole.sides[0].calls) return {"old_total", "new_total", "growth", "self_change", "status", "path"};
  return {"old_total", "new_total", "growth", "self_change", "old_calls", "new_calls", "status", "path"};
}

}  // namespace

Diff report(const Runs& runs, Metric metric, const DiffOptions& options) {
  const std::vector<Change> changes = changes_of(runs, metric, options);
  const Change& whole = changes.front();
  const bool noise_is_known = whole.noise.has_value();
  const DiffRules& rules = options.rules;

  Diff diff;
  TableBuilder rows(diff_columns(metric));
  std::int64_t hidden = 0;
  for (const Change& change : changes) {
    // The margin keeps a growth of exactly the threshold from failing by a rounding error.
    const bool above = change.matters && rules.fail_above && change.growth() > *rules.fail_above + 1e-9;
    const bool is_noise = noise_is_known && !change.stands_out();
    if (above && is_noise) diff.warnings.push_back(doubt_text(change));
    if (above && !is_noise) diff.failures.push_back(growth_text(change));
    if (rules.fail_above && change.kind != "zone" && change.sides[1].runs == 0)
      diff.warnings.push_back(change.path + " is in no run of NEW, so the gate cannot judge it");

    const bool slight = std::max(std::abs(change.self_change()), std::abs(change.total_change())) <
                        whole.sides[0].total / 1000;
    if (options.only_changes && &change != &whole && change.kind == "zone" && (slight || is_noise) &&
        !above) {
      ++hidden;
    } else {
      rows.add_row(diff_row(change, options, above && !is_noise));
    }
  }
  diff.table = std::move(rows).finish();
  diff.main_columns = main_columns_for(whole);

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
