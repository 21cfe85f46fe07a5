#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "trace/analysis/diff/diff.hpp"

namespace zonetrace::trace::diffing {
namespace {

/// The chance that Student's t lies within `tan(angle) * sqrt(freedom)` of 0, as a finite series in the
/// angle's cosine.
double chance_within(double angle, std::size_t freedom) {
  const double cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double sum = 0;
  double term = odd ? cosine : 1;
  for (std::size_t power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

/// The value that Student's t passes, in either direction, with this chance.
double critical_t(std::size_t freedom, double chance) {
  thread_local std::map<std::pair<std::size_t, double>, double> found;
  const auto [known, is_new] = found.emplace(std::pair(freedom, chance), 0);
  if (!is_new) return known->second;
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int halving = 0; halving < 50; ++halving) {
    const double angle = std::midpoint(low, high);
    (chance_within(angle, freedom) < 1 - chance ? low : high) = angle;
  }
  return known->second = std::tan(low) * std::sqrt(static_cast<double>(freedom));
}

/// Of the means of the two sides, with so many fifths trimmed from each end.
struct Difference {
  double change, standard_error;
  std::size_t freedom;
};

Difference difference_of(RunValues values, std::size_t fifths) {
  const auto mean = [](auto from, auto to) {
    return std::accumulate(from, to, 0.0) / static_cast<double>(to - from);
  };
  std::array<double, 2> kept{}, means{}, squares{};
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<double>& runs = values[side];
    std::ranges::sort(runs);
    const auto trimmed = static_cast<std::ptrdiff_t>(runs.size() * fifths / 5);
    const auto first = runs.begin() + trimmed, last = runs.end() - trimmed;
    kept[side] = static_cast<double>(last - first);
    means[side] = mean(first, last);
    // For the deviations, each trimmed value counts as its nearest kept one.
    for (double& run : runs) run = std::clamp(run, *first, last[-1]);
    const double middle = mean(runs.begin(), runs.end());
    for (const double run : runs) squares[side] += (run - middle) * (run - middle);
  }
  const double freedom = kept[0] + kept[1] - 2;
  const double variance = (squares[0] + squares[1]) / freedom;
  return {means[1] - means[0], std::sqrt(variance / kept[0] + variance / kept[1]),
          static_cast<std::size_t>(freedom)};
}

}  // namespace

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

// Two t-tests share each row's chance. The plain one needs the fewest runs. The other trims a fifth of the
// runs from each end, so that one disturbed run cannot hide a change. Both pool the variance: that is exact
// if nothing changed, and lets one new run stand against many old ones.
std::optional<double> noise_of(const RunValues& values, std::size_t rows) {
  const auto& [before, after] = values;
  if (before.empty() || after.empty() || before.size() + after.size() < 3) return std::nullopt;
  const double chance = 0.05 / static_cast<double>(2 * std::max<std::size_t>(rows, 1));
  const double change = median_of(after) - median_of(before);
  const auto margin = [&](std::size_t fifths) {
    const Difference means = difference_of(values, fifths);
    // The test is of the means, so what the medians moved beyond them does not count.
    const double tested = change < 0 ? -means.change : means.change;
    return critical_t(means.freedom, chance) * means.standard_error +
           std::max(std::abs(change) - tested, 0.0);
  };
  return std::min(margin(0), margin(1));
}

// A gate passes only if all rows do, so the number of rows does not raise this bar.
double most_change_of(const RunValues& values) {
  const auto bound = [&](std::size_t fifths) {
    const Difference means = difference_of(values, fifths);
    return means.change + critical_t(means.freedom, 0.1) * means.standard_error;
  };
  return std::min(bound(0), bound(1));
}

}  // namespace zonetrace::trace::diffing
