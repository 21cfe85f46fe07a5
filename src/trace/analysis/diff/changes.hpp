#pragma once

#include <cmath>

#include "trace/analysis/diff/diff.hpp"

namespace zonetrace::trace::diffing {

/// One side of a row. Each number is the median over the runs.
struct Amount {
  /// The runs that have this row. A zone is 0 in the others, while a start or frame time is unknown there.
  std::size_t runs = 0;
  double total = 0;
  std::optional<double> self, calls;
};

/// One row of a diff.
struct Change {
  std::string_view kind;
  std::string path, name;
  Metric metric = Metric::time;
  std::array<Amount, 2> sides;
  /// Large enough to fail.
  bool matters = true;
  /// The largest change of the total that chance explains.
  std::optional<double> noise;

  double total_change() const { return sides[1].total - sides[0].total; }
  double self_change() const { return sides[1].self.value_or(0) - sides[0].self.value_or(0); }
  /// A start that only one side has is no change of its time.
  bool is_comparable() const { return kind == "zone" || (sides[0].runs != 0 && sides[1].runs != 0); }
  /// Empty if there was nothing to grow from.
  std::optional<double> percent_of_old(std::optional<double> amount) const {
    if (!amount || !is_comparable() || sides[0].total <= 0) return std::nullopt;
    return 100 * *amount / sides[0].total;
  }
  std::optional<double> growth() const { return percent_of_old(total_change()); }
  /// The factor forgives the rounding of sums of equal values.
  bool stands_out() const { return noise && std::abs(total_change()) > *noise + 1e-12 * sides[0].total; }
};

/// The whole, then starts and frames, then the zones: those that stand out first, each group by its change of
/// self weight.
std::vector<Change> changes_of(const Runs& runs, Metric metric, const DiffOptions& options);

}  // namespace zonetrace::trace::diffing
