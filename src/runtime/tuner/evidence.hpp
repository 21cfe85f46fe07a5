#pragma once

#include <limits>

#include "runtime/tuner/state.hpp"

namespace zonetrace::tuning {

/// The variance of log costs around their levels.
struct Scatter {
  double variance = 0;
  double weight = 0;

  void add(double square, double memory) {
    if (weight < memory) ++weight;
    variance += (square - variance) * (1 / weight);
  }
};

/// Runs in a row that all lie far to one side of a level: spikes if they end soon, else a change.
struct Streak {
  /// Negative below the level.
  int length = 0;
  double nearest = 0;

  void add(double error) {
    const int side = error > 0 ? 1 : -1;
    if (length * side <= 0) *this = {0, error};
    length += side;
    if (error * side < nearest * side) nearest = error;
  }
};

/// Runs far slower than is typical. A level leaves them out, which is right if they strike all options
/// alike, as preemption does, and wrong if they are an option's own.
struct Tail {
  double samples = 0;
  double spikes = 0;
  double excess = 0;

  void add(double error);
  void add(const Tail& other);
  /// The log of the mean cost over the typical one.
  double burden() const;
  /// How much heavier the burden is, or 0 if chance explains the difference in the rates of spikes.
  double burden_over(const Tail& other) const;
};

/// What is known of one option's log cost.
class Evidence {
 public:
  /// The gain of the option in use falls no lower than one in this many runs.
  static constexpr double memory = 32;

  bool known() const { return weight_ > 0; }
  double level() const { return level_; }
  double weight() const { return weight_; }
  const Tail& tail() const { return tail_; }
  /// Of one run. It leans on the other options' until it has enough of its own.
  double variance(const Scatter& pooled) const;
  /// A run was far cheaper than the level, which noise seldom causes.
  bool in_doubt() const { return streak_.length < 0 || hint_ > hint_limit; }

  /// For a run of a trial.
  void add(double cost, Scatter& pooled);
  /// For a run of the option in use. Once its level is settled, any change is more likely the device's,
  /// and so is returned as drift for all options to share.
  struct Drift {
    double amount = 0;
    bool sudden = false;
  };
  Drift follow(double cost, Scatter& pooled);
  /// For a run on cold caches, which only shows that a warm one costs no more.
  void add_bound(double cost, const Scatter& pooled);

  /// Makes the level less sure by this variance.
  void blur(double extra, const Scatter& pooled);
  void forget_hint() { hint_ = 0; }
  void move_to(double level) { level_ = level; }

  void save(OptionState& state, const Scatter& pooled) const;
  void restore(const OptionState& state, double level);

 private:
  static constexpr double hint_limit = 2.5;

  void begin(double cost, const Scatter& pooled);
  /// Gives the error with an outlier cut short, and keeps the streak, the tail and the scatters.
  double weigh(double cost, double level_weight, Scatter& pooled);
  /// The length of a streak that spikes at their usual rate reach only with this chance.
  int unlikely_streak(double chance) const;
  double end_streak();

  double level_ = 0;
  double weight_ = 0;
  double bound_ = std::numeric_limits<double>::infinity();
  /// Sums how far cold runs fell below the level, in standard deviations.
  double hint_ = 0;
  Scatter scatter_;
  Streak streak_;
  Tail tail_;
  /// The streak's part, which counts only if the streak ends by itself.
  Tail pending_;
};

}  // namespace zonetrace::tuning
