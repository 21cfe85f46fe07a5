#pragma once

#include <map>
#include <optional>
#include <vector>

namespace zonetrace::trace::diffing {

/// Of at least one value.
double median_of(std::vector<double> values);

/// Tells how large a change chance alone can make, from how runs of one side differ among themselves.
class NoiseGauge {
 public:
  /// If both sides come from one build, the chance that any of `rows` rows stands out is 5% at most.
  explicit NoiseGauge(std::size_t rows);

  /// The change of the median stands out if it is larger than this. Empty with fewer than three runs in all.
  std::optional<double> noise(std::vector<double> before, std::vector<double> after);
  /// The largest growth that the runs do not rule out, at 95%. There are three runs or more in all.
  double most_change(std::vector<double> before, std::vector<double> after);

 private:
  /// The value that Student's t passes, in either direction, with this chance.
  double critical_t(std::size_t freedom, double chance);

  double chance_;
  std::map<std::pair<std::size_t, double>, double> critical_;
};

}  // namespace zonetrace::trace::diffing
