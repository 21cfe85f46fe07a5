#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/tuner/learner.hpp"
#include "runtime/tuner/statistics.hpp"

namespace zonetrace::tuning {

/// An option, or a combination of values, and what is known of its log cost.
struct Arm {
  static constexpr double cusum_limit = 2.5;

  Point point = 0;
  bool failed = false;
  std::uint64_t runs = 0;

  /// The typical log cost without the drift, and how many runs that is worth.
  double level = 0;
  double weight = 0;
  /// The drift when it was last measured.
  double drift = 0;
  Streak streak;
  Tail tail;

  /// A run on cold caches only shows that a warm one costs no more. These are the cheapest such run, a
  /// CUSUM of how far they fell below the level, and how far the last two lay above the leader's level.
  double coldest = HUGE_VAL;
  double cusum = 0;
  std::array<double, 2> cold_gaps{};

  std::uint64_t trials = 0;
  /// The last trial. `awaited` is the serial of its last pick, until that is reported.
  struct {
    std::uint64_t pick = 0;
    double drift = 0;
    unsigned runs = 1;
    std::uint64_t awaited = 0;
    bool on_credit = false;
  } trial;

  bool known() const { return weight > 0; }
  /// It ran far cheaper than its level, which noise seldom causes.
  bool may_have_improved() const { return streak.length < 0 || cusum > cusum_limit; }
};

/// What a Choice and a Fit share. The leader runs nearly always, and so measures the device's drift. The
/// other arms are measured against it in short trials, by their lower confidence bounds, while a credit
/// lasts.
class Bandit : public Learner {
 public:
  void pick(Pick& pick) final;
  void report(const Pick& pick, double cost) final;
  Point best() const final { return leader().point; }
  void avoid_failures() override;
  ContextState save() const final;
  void restore(const ContextState& state) override;

 protected:
  /// The part of the exploration that goes to routine checks. The rest is the credit's income.
  static constexpr double routine_share = 0.32;
  /// A drift of this much makes what was learnt before it out of date.
  static constexpr double large_drift = 0.1;

  /// The credit to start with and the most that it holds are in runs' worth of exploration.
  Bandit(const Rules& rules, std::uint64_t seed, double first_credit, double most_credit);

  /// Calls start_trial(), or else the leader runs for a while.
  virtual void plan() = 0;
  /// Finds or makes the arm.
  virtual Arm& arm_for(Point point) = 0;
  virtual void leader_changed() {}

  const Arm& leader() const { return arms_[leader_]; }
  /// Log cost above the leader's, and its standard error.
  double gap(const Arm& arm) const;
  double error(const Arm& arm) const { return std::sqrt(variance() / fresh_weight(arm)); }
  /// What a trial costs beyond the leader's runs, in those. After it the leader's caches are cold too.
  double price(const Arm& arm, unsigned runs) const {
    return regret(arm) * runs * spacing_ + regret(leader());
  }
  /// The same for one run.
  double regret(const Arm& arm) const;
  /// How far the drift has moved from that value, beyond what the leader's noise explains.
  double drift_from(double drift) const { return std::max(std::abs(drift_ - drift) - drift_noise_, 0.0); }
  /// The runs that give one sample.
  unsigned shortest_trial() const { return rules_.settings.warm_up + 1; }

  std::size_t slot_of(const Arm& arm) const { return static_cast<std::size_t>(&arm - arms_.data()); }
  bool can_try(const Arm& arm) const;
  void start_trial(Arm& arm, unsigned runs, bool on_credit);
  /// Tries the arm with the lowest confidence bound, if that is `least_gain` below the leader. One that is
  /// behind after `enough_runs` is left alone.
  bool try_challenger(double enough_runs, double least_gain = 0);

  const Rules& rules_;
  Random random_;
  /// Never reallocated once picks begin.
  std::vector<Arm> arms_;
  double credit_;
  std::uint64_t picks_ = 0;
  double drift_ = 0;

 private:
  double variance() const { return noise_.value + 0.005 * 0.005; }
  /// The arm's weight, less what drift has taken from it.
  double fresh_weight(const Arm& arm) const;
  void review();
  void set_leader(Arm& arm);
  double log_cost(double cost);
  double clipped_error(Arm& arm, double cost, double weight);
  void add_cold_run(Arm& arm, double cost);
  void add_warm_run(Arm& arm, double cost);
  void follow_drift(Arm& arm, double cost);

  const double most_credit_;
  std::size_t leader_ = 0;
  /// Of one run, pooled over all arms.
  Variance noise_;
  double drift_noise_ = 0;
  /// Costs in a row that the offset dwarfed, and how many it takes to drop it.
  std::uint64_t dwarfed_ = 0, most_dwarfed_ = 16;

  /// The latest serial that was reported, how far that last moved, and the picks for each report.
  std::uint64_t latest_report_ = 0, report_step_ = 0;
  unsigned spacing_ = 1;
  std::uint64_t next_review_ = 0, paid_until_ = 0;
  /// The leader runs at least until then.
  std::uint64_t rest_until_ = 0;
  /// The last change of leader, or jump in its cost.
  std::uint64_t calm_since_ = 0;
  std::size_t on_trial_ = 0;
  unsigned trial_left_ = 0;
  Point last_point_ = 0;
  unsigned runs_in_a_row_ = 0;
  /// The counts and the offset.
  ContextState totals_;
};

}  // namespace zonetrace::tuning
