#include "runtime/tuner/margin.hpp"

#include <algorithm>
#include <cmath>

namespace zonetrace::tuning {
namespace {

/// Bin n ends at this times n squared: fine near 0, and five times the typical frame at the end.
constexpr double bin_scale = 1.6 / (95 * 95);
constexpr unsigned frames_between_updates = 32;
constexpr double frames_remembered = 2000;
/// Misses weigh double at this share of frames: they are then the load, and no accident.
constexpr double frequent_share = 0.05;

}  // namespace

void Margin::add(double error, double caution) {
  const double bin = error > 0 ? std::sqrt(error / bin_scale) + 1 : 0;
  ++counts_[static_cast<std::size_t>(std::min<double>(bin, bin_count - 1))];
  ++total_;
  if (++frames_ % frames_between_updates != 0) return;
  value_ += (best_value(caution) - value_) * std::clamp(2 * frames_between_updates / total_, 0.1, 0.5);
  if (total_ < frames_remembered) return;
  for (float& count : counts_) count = count > 1e-3F ? count * 0.75F : 0;
  total_ *= 0.75;
}

double Margin::best_value(double caution) const {
  double best = 0;
  double least_loss = HUGE_VAL;
  double above = 0;
  for (int bin = bin_count - 2; bin >= 0; --bin) {
    above += counts_[bin + 1];
    const double missed = above / total_;
    const double room = bin_scale * bin * bin;
    const double loss = room + caution * missed * (1 + missed / frequent_share);
    if (loss < least_loss) {
      least_loss = loss;
      best = room;
    }
  }
  return best;
}

}  // namespace zonetrace::tuning
