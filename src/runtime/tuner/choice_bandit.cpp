#include <algorithm>
#include <cmath>

#include "runtime/tuner/bandit.hpp"

namespace zonetrace::tuning {
namespace {

/// Chooses among unrelated options: each gets a first look, and none is ever written off.
class ChoiceBandit final : public Bandit {
 public:
  ChoiceBandit(const Rules& rules, std::uint64_t seed) : Bandit(rules, seed, 400, 1000) {
    for (Point point = 0; point < rules.space.size(); ++point) arms_.push_back({.point = point});
  }

 private:
  /// An option's first runs may all be slow, while it compiles a shader or fills a table.
  static constexpr std::uint64_t runs_to_believe = 7;

  Arm& arm_for(Point point) override { return arms_[point]; }

  void plan() override {
    if (take_first_look() || rules_.settings.exploration == 0) return;
    // With much noise, close challengers could use every turn.
    if (try_challenger(4) || take_second_look()) return;
    if (random_.below(2) > 0 || !try_challenger(HUGE_VAL)) check_routinely();
  }

  bool take_first_look() {
    for (Arm& arm : arms_) {
      // An option whose runs are never reported, as when they throw, must not be tried without end.
      const std::uint64_t back_off = (std::uint64_t{1} << std::min<std::uint64_t>(arm.trials, 16)) - 1;
      if (arm.known() || !can_try(arm) || picks_ - arm.trial.pick < back_off) continue;
      start_trial(arm, shortest_trial(), false);
      return true;
    }
    return false;
  }

  // What changed the leader's cost may have changed any other's.
  bool take_second_look() {
    Arm* cheapest = nullptr;
    for (Arm& arm : arms_) {
      if (!arm.known() || !can_try(arm)) continue;
      if (arm.runs >= runs_to_believe && drift_from(arm.trial.drift) < large_drift) continue;
      if (cheapest == nullptr || arm.level < cheapest->level) cheapest = &arm;
    }
    if (cheapest == nullptr || price(*cheapest, 1) > credit_) return false;
    start_trial(*cheapest, 1, true);
    return true;
  }

  void check_routinely() {
    double shares = 0, most_overdue = 0;
    Arm* due = nullptr;
    for (Arm& arm : arms_) {
      if (!arm.known() || !can_try(arm)) continue;
      // Even an option that is as good as the leader is not worth checking all the time.
      const double cost = std::max(price(arm, 1), 0.1);
      // For a given total, changes are found soonest if each option's share goes by the root of its price.
      // One that is far behind is unlikely ever to win, and gets no more.
      const double share = std::min(std::sqrt(cost), 2.0);
      shares += share;
      const double overdue = static_cast<double>(picks_ - arm.trial.pick) * share / (cost * arm.trial.runs);
      if (overdue > most_overdue) due = &arm;
      most_overdue = std::max(most_overdue, overdue);
    }
    if (most_overdue * rules_.settings.exploration * routine_share < std::max(shares, 3.0)) return;
    // One cold run is enough to notice a large gain. A smaller one can hide behind the cold caches.
    start_trial(*due, due->trials % 4 == 3 ? shortest_trial() : 1, false);
  }
};

}  // namespace

std::unique_ptr<Learner> make_choice_bandit(const Rules& rules, std::uint64_t seed) {
  return std::make_unique<ChoiceBandit>(rules, seed);
}

}  // namespace zonetrace::tuning
