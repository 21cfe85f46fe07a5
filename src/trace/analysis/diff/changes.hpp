#pragma once

#include <algorithm>
#include <cmath>

#include "trace/analysis/diff/diff.hpp"

namespace zonetrace::trace::diffing {

// The gate's, and not the verdict of a diagnosis.
using zonetrace::Verdict;

/// One side of a row. Each number is the median over the runs.
struct Amount {
  /// The runs that have this row. A zone is 0 in the others, while a start or frame time is unknown there.
  std::size_t runs = 0;
  double total = 0;
  std::optional<double> self, calls;
  /// As in ZoneTimes.
  double least = 0, most = 0;
  /// The same of the slowest run that is left when the slowest fifth, or the only outlier, is set aside.
  double least_of_slow_runs = 0, most_of_slow_runs = 0;
  bool waits_are_unknown = false;
  /// Some run lost the ends of calls, so the number is only the known part.
  bool total_is_unknown = false, self_is_unknown = false;
};

/// How one measure of a row went, from the median of OLD to that of NEW.
struct Trend {
  double before = 0, after = 0;
  /// The largest change that chance explains.
  std::optional<double> noise;
  /// The largest growth that the runs do not rule out.
  double most_change = 0;
  /// From the least run of OLD to the largest.
  double range_before = 0;

  double change() const { return after - before; }
  double percent(double amount) const { return before > 0 ? 100 * amount / before : 0; }
  /// The factor forgives the rounding of sums of equal values.
  bool stands_out() const { return noise && std::abs(change()) > *noise + 1e-12 * before; }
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
  /// Of a zone.
  profiles::CallTree::Id id = profiles::CallTree::root;
  /// One for each Measure, if the row matters and is comparable.
  std::vector<Trend> trends;

  /// The measure that varies least between runs. There are trends.
  Measure steadiest() const;
  /// The most in any run of that side.
  double hung_time(const Runs& runs, std::size_t side) const;
  double total_change() const { return sides[1].total - sides[0].total; }
  double self_change() const { return sides[1].self.value_or(0) - sides[0].self.value_or(0); }
  /// A start that only one side has is no change of its time.
  bool is_comparable() const {
    if (kind != "zone") return sides[0].runs != 0 && sides[1].runs != 0;
    return !sides[0].total_is_unknown && !sides[1].total_is_unknown;
  }
  /// Empty if there was nothing to grow from.
  std::optional<double> percent_of_old(std::optional<double> amount) const {
    if (!amount || !is_comparable() || sides[0].total <= 0) return std::nullopt;
    return 100 * *amount / sides[0].total;
  }
  std::optional<double> growth() const { return percent_of_old(total_change()); }
  /// In its total or in its steadiest measure.
  bool stands_out() const;
};

inline std::int64_t rounded(double number) { return std::llround(std::clamp(number, -9e18, 9e18)); }

/// The whole, then starts and frames, then the zones: those that stand out first, each group by its change of
/// self weight.
std::vector<Change> changes_of(const Runs& runs, Metric metric, const DiffOptions& options);

/// Such as the frame: the largest zone with several calls on both sides, or null.
const Change* largest_repeated_zone(const std::vector<Change>& changes);

struct Judgement {
  Verdict verdict = Verdict::passed;
  /// Unless it passed: what grew, or why that cannot be told and what would settle it.
  std::string sentence;
  bool old_hung = false;
};

/// Gives each change's verdict, and the whole's to `diff`. The rules have a threshold.
std::vector<Judgement> apply_gate(const Runs& runs, const std::vector<Change>& changes,
                                  const DiffRules& rules, Diff& diff);

}  // namespace zonetrace::trace::diffing
