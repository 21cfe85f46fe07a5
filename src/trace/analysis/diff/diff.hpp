#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/diff/zone_times.hpp"
#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::trace {

struct DiffOptions {
  DiffRules rules;
  /// By default, the first that all runs have.
  std::optional<Metric> metric;
  /// Compares zones by name, whoever called them.
  bool flat = false;
  /// Each side is a set of runs: starts and frames count too, and a bad run is set aside.
  bool sets = false;
  /// Picks the starts and frames. With names in it, only zones are compared.
  Filter filter;
  /// Leaves out the rows that hardly changed.
  bool only_changes = false;
};

struct Diff : Comparison {
  std::vector<std::string> main_columns;
};

namespace diffing {

inline constexpr std::array<std::string_view, 2> side_names = {"OLD", "NEW"};

struct Weights {
  bool present = false;
  std::int64_t calls = 0, self = 0, total = 0;

  bool operator==(const Weights&) const = default;
};

/// What kind of row, such as "start", and of what.
using TimingKey = std::pair<std::string_view, std::string>;

/// All that is kept of one run.
struct Measured {
  /// For each Metric, by the path's id in Runs::paths; empty if the run lacks the metric.
  std::array<std::vector<Weights>, std::size(every_metric)> weights;
  /// The calls of the `per` zone, or 1.
  double divisor = 1;
  profiles::Run facts;
  std::map<TimingKey, double> timings;
  /// By the path's id, like the weights.
  std::vector<ZoneTimes> zones;
  std::string name;
  bool is_folded = false;
  /// Its times come from samples.
  bool is_estimated = false;
  /// Of a heap profile: the least that one of its allocations stands for, which is about its sampling
  /// interval.
  double bytes_per_sample = 0;

  ZoneTimes zone(profiles::CallTree::Id id) const { return id < zones.size() ? zones[id] : ZoneTimes(); }
  Weights weight(Metric metric, profiles::CallTree::Id id) const {
    return id < by(metric).size() ? by(metric)[id] : Weights();
  }
  /// The weights of folded stacks may be anything.
  bool is_sampled(Metric metric) const {
    return metric == Metric::samples ? !is_folded : metric == Metric::time && is_estimated;
  }
  const std::vector<Weights>& by(Metric metric) const { return weights[static_cast<std::size_t>(metric)]; }
};

struct Runs {
  /// The paths of all runs. The root stands for the whole.
  profiles::CallTree paths;
  std::array<std::vector<Measured>, 2> sides;
  /// How many runs of each side were set aside.
  std::array<std::size_t, 2> unusable{};
  /// The name of a run of NEW that was set aside for its losses, and in which a call hung.
  std::optional<std::string> lossy_hang;
};

/// For each side, a number of each run.
using RunValues = std::array<std::vector<double>, 2>;

RunValues each_run(const Runs& runs, auto number_of) {
  RunValues values;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Measured& run : runs.sides[side]) values[side].push_back(static_cast<double>(number_of(run)));
  }
  return values;
}

bool any_run(const Runs& runs, auto test) {
  return std::ranges::any_of(runs.sides[0], test) || std::ranges::any_of(runs.sides[1], test);
}

/// Of at least one value.
double median_of(std::vector<double> values);
/// The largest change of the median that chance explains, from how the runs of each side differ among
/// themselves. If both sides come from one build, the chance that any of `rows` rows passes it is 5% at most.
/// Empty with fewer than three runs in all.
std::optional<double> noise_of(const RunValues& values, std::size_t rows);
/// The largest growth that the runs do not rule out, at 95%. There are three runs or more in all.
double most_change_of(const RunValues& values);

/// Start times and frame percentiles, in nanoseconds. `tree` is the profile's, merged.
std::map<TimingKey, double> timings_of(const LoadedProfile& profile, const profiles::CallTree& tree,
                                       const DiffOptions& options);

Diff report(const Runs& runs, Metric metric, const DiffOptions& options);

/// Takes the runs one at a time, so that only one need be in memory.
class DiffBuilder {
 public:
  explicit DiffBuilder(DiffOptions options) : options_(std::move(options)) {}

  /// Side 0 is the old one. `run` may be the error that loading it gave. Gives the reason if the run is set
  /// aside.
  Result<std::optional<std::string>> add(std::size_t side, const std::string& name,
                                         const Result<LoadedProfile>& run);
  const std::vector<SetAside>& set_aside() const { return set_aside_; }
  Result<Diff> finish();

 private:
  DiffOptions options_;
  Runs runs_;
  std::vector<SetAside> set_aside_;
  /// The first run of each side that was set aside for its losses.
  std::array<std::optional<Measured>, 2> lossy_;
};

}  // namespace diffing

using diffing::DiffBuilder;

}  // namespace zonetrace::trace
