#pragma once

#include <algorithm>
#include <cmath>

// Running statistics of log costs. An error is how far a run lay above the typical one.
namespace zonetrace::tuning {

/// A moving mean of squared errors.
struct Variance {
  double value = 0;
  double weight = 0;

  void add(double square, double memory) {
    if (weight < memory) ++weight;
    value += (square - value) * (1 / weight);
  }
};

/// Outliers in a row on one side: spikes if they end soon, else a change of level.
struct Streak {
  /// Negative below the level.
  int length = 0;
  double least_error = 0;

  void add(double error) {
    const int side = error > 0 ? 1 : -1;
    if (length * side <= 0) *this = {0, error};
    length += side;
    if (error * side < least_error * side) least_error = error;
  }
};

/// Runs far slower than is typical. A level leaves them out, which is right if they strike all options
/// alike, as preemption does, and wrong if they are an option's own.
struct Tail {
  /// 1.65 times the typical run, and 100 times.
  static constexpr double least_spike = 0.5, largest_spike = 4.6;
  static constexpr double memory = 4096;

  /// Of the recent `samples`, how many were spikes, and what they add to the mean, in typical runs.
  double samples = 0;
  double spikes = 0;
  double excess = 0;

  void add(double error) {
    if (error > least_spike) {
      ++spikes;
      excess += std::expm1(std::min(error, largest_spike));
    }
    if (++samples > memory) *this = {samples / 2, spikes / 2, excess / 2};
  }

  /// The log of the mean cost over the typical one.
  double log_excess() const { return excess > 0 ? std::log1p(excess / std::max(samples, 1.0)) : 0; }

  /// How much larger that is than the other's, or 0 if chance explains the difference in their spike rates.
  double excess_over(const Tail& other) const {
    if (spikes + other.spikes < 4 || std::min(samples, other.samples) < 8) return 0;
    // The square root of a count has a standard deviation of a half, whatever its rate (Anscombe).
    const double apart =
        std::sqrt((spikes + 0.375) / samples) - std::sqrt((other.spikes + 0.375) / other.samples);
    constexpr double deviations = 3.6;
    const bool differ = 4 * apart * apart > deviations * deviations * (1 / samples + 1 / other.samples);
    return differ ? log_excess() - other.log_excess() : 0;
  }
};

}  // namespace zonetrace::tuning
