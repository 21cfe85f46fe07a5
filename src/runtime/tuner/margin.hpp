#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace zonetrace::tuning {

/// How far below its limit a budget keeps the typical frame, in log cost. It weighs that room against the
/// frames that it saves, so it covers noise and frequent heavy frames, and not hitches that nothing would.
class Margin {
 public:
  explicit Margin(double start = 0.1) : value_(start) {}

  double value() const { return value_; }

  /// `error` is a frame's log cost above the typical frame's.
  void add(double error, double caution) {
    const double bin = error > 0 ? std::sqrt(error / bin_scale) + 1 : 0;
    ++counts_[static_cast<std::size_t>(std::min<double>(bin, bin_count - 1))];
    ++total_;
    if (++frames_ % frames_between_updates != 0) return;
    value_ += (best_value(caution) - value_) * std::clamp(2 * frames_between_updates / total_, 0.1, 0.5);
    if (total_ < frames_remembered) return;
    for (float& count : counts_) count = count > 1e-3F ? count * 0.75F : 0;
    total_ *= 0.75;
  }

 private:
  /// Bin n ends at `bin_scale` times n squared: fine near 0, and five times the typical frame at the end.
  static constexpr int bin_count = 96;
  static constexpr double bin_scale = 1.6 / (95 * 95);
  static constexpr unsigned frames_between_updates = 32;
  static constexpr double frames_remembered = 2000;
  /// Misses weigh double at this share of frames: they are then the load, and no accident.
  static constexpr double frequent_share = 0.05;

  double best_value(double caution) const {
    double best = 0, least_loss = HUGE_VAL, above = 0;
    for (int bin = bin_count - 2; bin >= 0; --bin) {
      above += counts_[bin + 1];
      const double missed = above / total_;
      const double room = bin_scale * bin * bin;
      const double loss = room + caution * missed * (1 + missed / frequent_share);
      if (loss < least_loss) best = room;
      least_loss = std::min(least_loss, loss);
    }
    return best;
  }

  std::array<float, bin_count> counts_{};
  double total_ = 0;
  unsigned frames_ = 0;
  double value_;
};

}  // namespace zonetrace::tuning
