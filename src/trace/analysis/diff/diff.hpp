#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::trace {

struct DiffOptions {
  DiffRules rules;
  /// By default, the first of time, samples and calls that all runs have.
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
};

/// What kind of row, such as "start", and of what.
using TimingKey = std::pair<std::string_view, std::string>;

/// All that is kept of one run.
struct Measured {
  /// For each Metric, by the path's id in Runs::paths; empty if the run lacks the metric.
  std::array<std::vector<Weights>, 3> weights;
  /// The calls of the `per` zone, or 1.
  double divisor = 1;
  std::int64_t sampling_interval = 0;
  std::map<TimingKey, double> timings;

  const std::vector<Weights>& by(Metric metric) const { return weights[static_cast<std::size_t>(metric)]; }
};

struct Runs {
  /// The paths of all runs. The root stands for the whole.
  profiles::CallTree paths;
  std::array<std::vector<Measured>, 2> sides;
};

/// Start times and frame percentiles, in nanoseconds. `tree` is the profile's, merged.
std::map<TimingKey, double> timings_of(const LoadedProfile& profile, const profiles::CallTree& tree,
                                       const DiffOptions& options);

Diff report(const Runs& runs, Metric metric, const DiffOptions& options);

}  // namespace diffing

/// Takes the runs one at a time, so that only one need be in memory.
class DiffBuilder {
 public:
  explicit DiffBuilder(DiffOptions options) : options_(std::move(options)) {}

  /// Side 0 is the old one. `run` may be the error that loading it gave. Gives the reason if the run is set
  /// aside.
  Result<std::optional<std::string>> add(std::size_t side, const std::string& name,
                                         const Result<LoadedProfile>& run);
  const std::vector<SetAside>& set_aside() const { return set_aside_; }
  Result<Diff> finish() const;

 private:
  DiffOptions options_;
  diffing::Runs runs_;
  std::vector<SetAside> set_aside_;
};

}  // namespace zonetrace::trace
