#pragma once

#include <array>

namespace zonetrace::tuning {

/// How far below its limit a budget keeps the typical frame, in log cost. It weighs that room against the
/// frames that it saves, so it covers noise and frequent heavy frames, and not hitches that nothing would.
class Margin {
 public:
  explicit Margin(double start = 0.1) : value_(start) {}

  double value() const { return value_; }
  /// `error` is a frame's log cost above the typical frame's.
  void add(double error, double caution);

 private:
  static constexpr int bin_count = 96;

  double best_value(double caution) const;

  std::array<float, bin_count> counts_{};
  double total_ = 0;
  unsigned frames_ = 0;
  double value_;
};

}  // namespace zonetrace::tuning
