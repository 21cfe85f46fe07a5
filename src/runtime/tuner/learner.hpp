#pragma once

#include <cstdint>

#include "runtime/tuner/state.hpp"

namespace zonetrace::tuning {

/// What all contexts of one tuner go by.
struct Rules {
  Space space;
  TunerOptions settings;
  Failures failures;
  /// For a budget. Heat lowers the aim, which is a logarithm, below the limit.
  double limit = 0;
  double aim = 0;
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

/// Decides for one context. The Core holds its lock around every call; pick() and report() never allocate.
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

}  // namespace zonetrace::tuning
