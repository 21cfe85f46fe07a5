#pragma once

#include <cstdint>
#include <memory>

#include "runtime/tuner/state.hpp"

namespace zonetrace::tuning {

/// What all contexts of one tuner go by.
struct Rules {
  Space space;
  TunerOptions settings;
  /// For a budget. Heat leaves it a share of the limit, and `aim` is the logarithm of that much.
  double limit = 1;
  double thermal_share = 1;
  double aim = 0;
  Failures failures;
};

/// SplitMix64: the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  int below(int end) { return static_cast<int>(next() % static_cast<std::uint64_t>(end)); }

 private:
  std::uint64_t state_;
};

/// Decides for one context. The tuner holds its lock around every call; pick() and report() never allocate.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Sets `index`, `trial`, and the ticket's `serial`, `slot` and `cold`.
  virtual void pick(Pick& pick) = 0;
  /// `cost` is finite.
  virtual void report(const Pick& pick, double cost) = 0;
  virtual Point best() const = 0;
  /// Called when the rules' failures have grown.
  virtual void avoid_failures() = 0;

  virtual ContextState save() const = 0;
  /// Only on a new learner.
  virtual void restore(const ContextState& state) = 0;
};

std::unique_ptr<Learner> make_choice_bandit(const Rules& rules, std::uint64_t seed);
std::unique_ptr<Learner> make_compass_search(const Rules& rules, std::uint64_t seed);
std::unique_ptr<Learner> make_budget_controller(const Rules& rules, std::uint64_t seed);

}  // namespace zonetrace::tuning
