#include "trace/analysis/diff/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "trace/analysis/diff/noise.hpp"

namespace zonetrace::trace::diffing {
namespace {

using PathId = profiles::CallTree::Id;
/// For each side, a row's total in each run.
using Totals = std::array<std::vector<double>, 2>;

Weights weights_in(const Measured& run, Metric metric, PathId id) {
  return id < run.by(metric).size() ? run.by(metric)[id] : Weights();
}

Totals zone_totals(const Runs& runs, Metric metric, PathId id) {
  Totals totals;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Measured& run : runs.sides[side])
      totals[side].push_back(static_cast<double>(weights_in(run, metric, id).total) / run.divisor);
  }
  return totals;
}

Change zone_change(const Runs& runs, Metric metric, PathId id) {
  const bool is_whole = id == profiles::CallTree::root;
  Change change{"zone", is_whole ? "(all)" : runs.paths.path(id), is_whole ? "(all)" : runs.paths[id].name,
                metric};
  const Totals totals = zone_totals(runs, metric, id);
  for (std::size_t side = 0; side < 2; ++side) {
    Amount& amount = change.sides[side];
    std::vector<double> selves, calls;
    for (const Measured& run : runs.sides[side]) {
      const Weights weights = weights_in(run, metric, id);
      amount.runs += weights.present ? 1 : 0;
      selves.push_back(static_cast<double>(weights.self) / run.divisor);
      if (run.by(metric)[profiles::CallTree::root].calls > 0)
        calls.push_back(static_cast<double>(weights.calls));
    }
    amount.total = median_of(totals[side]);
    amount.self = median_of(selves);
    if (!calls.empty()) amount.calls = median_of(calls);
  }
  return change;
}

std::map<TimingKey, Totals> timing_totals(const Runs& runs) {
  std::map<TimingKey, Totals> timings;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Measured& run : runs.sides[side]) {
      for (const auto& [key, time] : run.timings) timings[key][side].push_back(time);
    }
  }
  return timings;
}

Change timing_change(const TimingKey& key, const Totals& totals, NoiseGauge& gauge) {
  Change change{key.first, fmt::format("({}) {}", key.first, key.second), key.second};
  for (std::size_t side = 0; side < 2; ++side) {
    if (!totals[side].empty()) change.sides[side] = {totals[side].size(), median_of(totals[side])};
  }
  change.noise = gauge.noise(totals[0], totals[1]);
  return change;
}

}  // namespace

std::vector<Change> changes_of(const Runs& runs, Metric metric, const DiffOptions& options) {
  std::vector<PathId> ids = runs.paths.depth_first();
  ids.insert(ids.begin(), profiles::CallTree::root);
  const std::map<TimingKey, Totals> timings = timing_totals(runs);

  std::vector<Change> changes;
  std::size_t rows_that_matter = timings.size();
  for (const PathId id : ids) {
    Change& change = changes.emplace_back(zone_change(runs, metric, id));
    const auto is_large = [&](std::size_t side) {
      return 100 * change.sides[side].total >= options.rules.min_share * changes[0].sides[side].total;
    };
    change.matters = is_large(0) || is_large(1);
    rows_that_matter += change.matters ? 1 : 0;
  }

  // Thousands of tiny zones must not raise the bar for the few that can fail.
  NoiseGauge large(rows_that_matter);
  NoiseGauge tiny(changes.size() + timings.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const Totals totals = zone_totals(runs, metric, ids[row]);
    changes[row].noise = (changes[row].matters ? large : tiny).noise(totals[0], totals[1]);
  }

  const auto rank = [](const Change& c) {
    return std::tuple(c.stands_out(), std::abs(c.self_change()), std::abs(c.total_change()));
  };
  std::stable_sort(changes.begin() + 1, changes.end(),
                   [&](const Change& a, const Change& b) { return rank(a) > rank(b); });
  auto place = changes.begin();
  for (const std::string_view kind : {"start", "frames"}) {
    for (const auto& [key, totals] : timings) {
      if (key.first == kind) place = changes.insert(place + 1, timing_change(key, totals, large));
    }
  }
  return changes;
}

}  // namespace zonetrace::trace::diffing
