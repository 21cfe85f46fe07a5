#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/profile/data.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

struct DiffOptions {
  /// By default, the first of time, samples and calls that both sides have.
  std::optional<Metric> metric;
  /// Compares zones by name, whoever called them.
  bool flat = false;
  /// Divides each side by its calls of this zone, so that runs of different lengths compare.
  std::optional<std::string> per;
  /// The percentage by which a total may grow.
  std::optional<double> fail_above;
  /// A zone below this percentage of the whole on both sides cannot fail.
  double min_share = 1;
  /// Leaves out the rows that hardly changed.
  bool only_changes = false;
};

struct Diff {
  /// First "(all)", then the largest changes of self weight.
  Table table;
  std::vector<std::string> main_columns;
  /// A sentence for each row that passed `fail_above`.
  std::vector<std::string> failures;
};

Result<Diff> diff_profiles(const profiles::Data& before, const profiles::Data& after,
                           const DiffOptions& options);

}  // namespace zonetrace::trace
