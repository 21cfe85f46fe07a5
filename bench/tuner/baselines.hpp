#pragma once

#include <cmath>
#include <vector>

#include "runtime/tuner/learner.hpp"
#include "zonetrace/tuner.hpp"

namespace zonetrace::worlds {

/// Epsilon-greedy or UCB1, given what they need to do well here: log costs, which tame heavy tails and
/// take away the unit, an option's first run left out, and optionally a memory that fades.
class Bandit {
 public:
  struct Setting {
    bool ucb = false;
    /// Epsilon, or the factor of UCB1's bonus.
    double boldness = 0;
    /// In decisions; 0 forgets nothing.
    double memory = 0;
  };

  static std::vector<Setting> grid(bool ucb) {
    std::vector<Setting> settings;
    for (const double boldness :
         ucb ? std::vector{0.05, 0.1, 0.2, 0.4, 1.0} : std::vector{0.003, 0.01, 0.03, 0.1}) {
      for (const double memory : {0, 200, 700, 2500}) settings.push_back({ucb, boldness, memory});
    }
    return settings;
  }

  Bandit(std::size_t options, const Setting& setting, std::uint64_t seed)
      : setting_(setting), random_(~seed), arms_(options) {}

  Pick pick() {
    const std::size_t count = arms_.size();
    const std::size_t turn = picks_++;
    if (turn < 2 * count) return pick_of(turn / 2);
    if (!setting_.ucb && random_.fraction() < setting_.boldness) return pick_of(random_.next() % count);
    return lowest(setting_.ucb ? setting_.boldness : 0);
  }
  Pick best() const { return lowest(0); }

  void report(const Pick& pick, double cost) {
    if (setting_.memory > 0) {
      for (Arm& arm : arms_) arm.weight *= 1 - 1 / setting_.memory;
    }
    Arm& arm = arms_[pick.index];
    if (++arm.runs == 1) return;
    arm.mean += (std::log(cost) - arm.mean) / ++arm.weight;
  }

 private:
  struct Arm {
    double mean = 0;
    double weight = 0;
    int runs = 0;
  };

  static Pick pick_of(std::size_t index) { return {.index = index, .values = {static_cast<int>(index) + 1}}; }

  Pick lowest(double boldness) const {
    double total = 1;
    for (const Arm& arm : arms_) total += arm.weight;
    const double reach = boldness * std::sqrt(2 * std::log(total));
    std::size_t winner = 0;
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < arms_.size(); ++i) {
      if (arms_[i].runs < 2) continue;
      const double bound = arms_[i].mean - reach / std::sqrt(arms_[i].weight + 1e-9);
      if (bound < least) {
        least = bound;
        winner = i;
      }
    }
    return pick_of(winner);
  }

  Setting setting_;
  tuning::Random random_;
  std::vector<Arm> arms_;
  std::size_t picks_ = 0;
};

}  // namespace zonetrace::worlds
