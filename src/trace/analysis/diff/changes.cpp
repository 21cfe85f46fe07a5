#include "trace/analysis/diff/changes.hpp"

#include <fmt/format.h>

#include <tuple>

namespace zonetrace::trace::diffing {
namespace {

using PathId = profiles::CallTree::Id;

RunValues zone_totals(const Runs& runs, Metric metric, PathId id) {
  return each_run(runs, [&](const Measured& run) {
    return static_cast<double>(run.weight(metric, id).total) / run.divisor;
  });
}

double slow_run_of(std::vector<double> runs) {
  std::ranges::sort(runs, std::greater());
  return runs.size() < 2 ? 0 : runs[std::max<std::size_t>(runs.size() / 5, 1)];
}

Trend trend_of(const RunValues& totals, std::size_t rows) {
  Trend trend{median_of(totals[0]), median_of(totals[1]), noise_of(totals, rows)};
  trend.most_change = trend.noise ? most_change_of(totals) : trend.change();
  trend.range_before = std::ranges::max(totals[0]) - std::ranges::min(totals[0]);
  return trend;
}

/// Only times have measures that differ.
std::vector<Trend> zone_trends(const Runs& runs, Metric metric, PathId id, std::size_t rows) {
  std::vector<Trend> trends(measure_count, trend_of(zone_totals(runs, metric, id), rows));
  for (std::size_t measure = total + 1; measure < measure_count && metric == Metric::time; ++measure) {
    const auto time_in = [&](const Measured& run) { return run.zone(id).by[measure] / run.divisor; };
    trends[measure] = trend_of(each_run(runs, time_in), rows);
  }
  return trends;
}

Change zone_change(const Runs& runs, Metric metric, PathId id) {
  const bool is_whole = id == profiles::CallTree::root;
  Change change{"zone", is_whole ? "(all)" : runs.paths.path(id), is_whole ? "(all)" : runs.paths[id].name,
                metric};
  change.id = id;
  const RunValues totals = zone_totals(runs, metric, id);
  for (std::size_t side = 0; side < 2; ++side) {
    Amount& amount = change.sides[side];
    std::vector<double> selves, calls, least, most;
    for (const Measured& run : runs.sides[side]) {
      const Weights weights = run.weight(metric, id);
      amount.runs += weights.present ? 1 : 0;
      selves.push_back(static_cast<double>(weights.self) / run.divisor);
      if (run.by(metric)[profiles::CallTree::root].calls > 0)
        calls.push_back(static_cast<double>(weights.calls));
      if (metric != Metric::time) continue;
      const ZoneTimes times = run.zone(id);
      least.push_back(times.least / run.divisor);
      most.push_back(times.most / run.divisor);
      amount.waits_are_unknown = amount.waits_are_unknown || times.waits_are_unknown;
      amount.total_is_unknown = amount.total_is_unknown || times.total_is_unknown;
      amount.self_is_unknown = amount.self_is_unknown || times.self_is_unknown;
    }
    amount.total = median_of(totals[side]);
    amount.self = median_of(selves);
    amount.least = least.empty() ? amount.total : median_of(least);
    amount.most = most.empty() ? amount.total : median_of(most);
    amount.least_of_slow_runs = slow_run_of(least);
    amount.most_of_slow_runs = slow_run_of(most);
    if (!calls.empty()) amount.calls = median_of(calls);
  }
  return change;
}

std::map<TimingKey, RunValues> timing_totals(const Runs& runs) {
  std::map<TimingKey, RunValues> timings;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Measured& run : runs.sides[side]) {
      for (const auto& [key, time] : run.timings) timings[key][side].push_back(time);
    }
  }
  return timings;
}

Change timing_change(const TimingKey& key, const RunValues& totals, std::size_t rows) {
  Change change{key.first, fmt::format("({}) {}", key.first, key.second), key.second};
  for (std::size_t side = 0; side < 2; ++side) {
    if (!totals[side].empty()) change.sides[side] = {totals[side].size(), median_of(totals[side])};
    change.sides[side].least = change.sides[side].most = change.sides[side].total;
  }
  change.noise = noise_of(totals, rows);
  if (change.is_comparable()) change.trends.assign(measure_count, trend_of(totals, rows));
  return change;
}

}  // namespace

Measure Change::steadiest() const {
  const auto width = [&](Measure measure) {
    const Trend& trend = trends[measure];
    // Where the short calls are so little of the time, they say nothing about the rest.
    const bool is_blind = trend.before <= trends[without_waits].before / 10;
    return is_blind || !trend.noise ? HUGE_VAL : trend.percent(*trend.noise);
  };
  return std::min({total, without_waits, cut_to_p90, cut_to_p50, cut_to_p20},
                  [&](Measure a, Measure b) { return width(a) < width(b) - 1e-9; });
}

double Change::hung_time(const Runs& runs, std::size_t side) const {
  double most = 0;
  for (const Measured& run : runs.sides[side]) most = std::max(most, run.zone(id).hung_time);
  return most;
}

bool Change::stands_out() const {
  return Trend{sides[0].total, sides[1].total, noise}.stands_out() ||
         (!trends.empty() && trends[steadiest()].stands_out());
}

const Change* largest_repeated_zone(const std::vector<Change>& changes) {
  const Change* largest = nullptr;
  for (const Change& change : std::span(changes).subspan(1)) {
    if (std::min(change.sides[0].calls, change.sides[1].calls).value_or(0) < 2) continue;
    if (largest == nullptr || change.sides[0].total > largest->sides[0].total) largest = &change;
  }
  return largest;
}

std::vector<Change> changes_of(const Runs& runs, Metric metric, const DiffOptions& options) {
  std::vector<PathId> ids = runs.paths.depth_first();
  // A run that was set aside may have left paths of its own.
  std::erase_if(ids, [&](PathId id) {
    return !any_run(runs, [&](const Measured& run) { return run.weight(metric, id).present; });
  });
  ids.insert(ids.begin(), profiles::CallTree::root);
  const std::map<TimingKey, RunValues> timings = timing_totals(runs);

  std::vector<Change> changes;
  std::size_t rows_that_matter = timings.size();
  for (const PathId id : ids) {
    Change& change = changes.emplace_back(zone_change(runs, metric, id));
    const auto is_large = [&](std::size_t side) {
      return 100 * change.sides[side].total >= options.rules.min_share * changes[0].sides[side].total;
    };
    // What is unknown may be large, and a hang in one run does not move the median.
    const bool hung = 100 * change.hung_time(runs, 1) / runs.sides[1][0].divisor >
                      options.rules.min_share * changes[0].sides[1].total;
    change.matters =
        is_large(0) || is_large(1) || !change.is_comparable() || (hung && metric == Metric::time);
    rows_that_matter += change.matters ? 1 : 0;
  }

  for (Change& change : changes) {
    if (!change.is_comparable()) continue;
    // Thousands of tiny zones must not raise the bar for the few that can fail.
    const std::size_t rows = change.matters ? rows_that_matter : changes.size() + timings.size();
    change.noise = noise_of(zone_totals(runs, metric, change.id), rows);
    if (change.matters) change.trends = zone_trends(runs, metric, change.id, rows);
  }

  const auto rank = [](const Change& c) {
    return std::tuple(c.stands_out(), std::abs(c.self_change()), std::abs(c.total_change()));
  };
  std::ranges::stable_sort(changes.begin() + 1, changes.end(), std::greater(), rank);
  auto place = changes.begin();
  for (const std::string_view kind : {"start", "frames"}) {
    for (const auto& [key, totals] : timings) {
      if (key.first == kind) place = changes.insert(place + 1, timing_change(key, totals, rows_that_matter));
    }
  }
  return changes;
}

}  // namespace zonetrace::trace::diffing
