#include "runtime/tuner/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace zonetrace::tuning {
namespace {

/// In standard deviations.
constexpr double outlier_distance = 2.5;
/// In log cost: 1.65 times the typical run, and 100 times.
constexpr double spike_error = 0.5;
constexpr double largest_spike_error = 4.6;
constexpr double least_variance = 0.005 * 0.005;
constexpr double scatter_memory = 128;
constexpr double tail_memory = 4096;
constexpr double most_weight = 1000;

}  // namespace

void Tail::add(double error) {
  ++samples;
  if (error > spike_error) {
    ++spikes;
    excess += std::expm1(std::min(error, largest_spike_error));
  } else {
    excess += std::max(error, -spike_error);
  }
  if (samples > tail_memory) *this = {samples / 2, spikes / 2, excess / 2};
}

void Tail::add(const Tail& other) {
  *this = {samples + other.samples, spikes + other.spikes, excess + other.excess};
}

double Tail::burden() const { return excess > 0 ? std::log1p(excess / std::max(samples, 1.0)) : 0; }

// The square root of a count has a standard deviation of a half, whatever its rate (Anscombe).
double Tail::burden_over(const Tail& other) const {
  if (spikes + other.spikes < 4 || std::min(samples, other.samples) < 8) return 0;
  const double apart =
      std::sqrt((spikes + 0.375) / samples) - std::sqrt((other.spikes + 0.375) / other.samples);
  constexpr double deviations = 3.6;
  const bool differ = 4 * apart * apart > deviations * deviations * (1 / samples + 1 / other.samples);
  return differ ? burden() - other.burden() : 0;
}

double Evidence::variance(const Scatter& pooled) const {
  constexpr double borrowed = 8;
  return least_variance +
         (scatter_.variance * scatter_.weight + pooled.variance * borrowed) / (scatter_.weight + borrowed);
}

void Evidence::begin(double cost, const Scatter& pooled) {
  const bool spike = cost > bound_ + outlier_distance * std::sqrt(2 * pooled.variance);
  level_ = spike ? bound_ : cost;
  weight_ = 1;
}

double Evidence::weigh(double cost, double level_weight, Scatter& pooled) {
  const double error = cost - level_;
  const double widening = 1 + 1 / level_weight;
  const double far_square = outlier_distance * outlier_distance * variance(pooled) * widening;
  const bool outlier = error * error > far_square;
  if (streak_.length != 0 && (!outlier || error * streak_.length < 0)) {
    tail_.add(pending_);
    end_streak();
  }
  if (outlier) streak_.add(error);
  if (level_weight >= 2) (outlier ? pending_ : tail_).add(error);
  if (level_weight >= 0.5) {
    const double square = std::min(error * error, far_square) * (1 / widening);
    scatter_.add(square, scatter_memory);
    pooled.add(square, scatter_memory);
  }
  return outlier ? std::copysign(std::sqrt(far_square), error) : error;
}

int Evidence::unlikely_streak(double chance) const {
  const double rate = std::min((tail_.spikes + 0.5) / (tail_.samples + 25), 0.5);
  return static_cast<int>(std::ceil(std::log(chance) / std::log(rate)));
}

double Evidence::end_streak() {
  pending_ = {};
  return std::exchange(streak_, {}).nearest;
}

void Evidence::add(double cost, Scatter& pooled) {
  if (!known()) return begin(cost, pooled);
  if (hint_ > hint_limit) weight_ = std::min(weight_, 3.0);
  hint_ = 0;
  const double error = weigh(cost, weight_, pooled);
  // A level that rests on a run or two is most likely a spike or a warm-up itself.
  const bool cheaper = streak_.length <= (weight_ < 2.5 ? -1 : -2);
  if (cheaper || (streak_.length >= 2 && streak_.length >= unlikely_streak(1e-3))) {
    weight_ = std::min(std::abs(streak_.length), 2);
    level_ += end_streak();
    return;
  }
  weight_ = std::min(weight_ + 1, most_weight);
  // An outlier must not move the level that the rest of its streak is measured from by much.
  level_ += error / (streak_.length == 0 ? weight_ : std::max(weight_, 8.0));
}

Evidence::Drift Evidence::follow(double cost, Scatter& pooled) {
  if (weight_ < memory) {
    add(cost, pooled);
    return {};
  }
  const double error = weigh(cost, memory, pooled);
  const int length = std::abs(streak_.length);
  if (length >= 3 && (streak_.length < 0 || length >= unlikely_streak(2e-5))) return {end_streak(), true};
  weight_ = std::min(weight_ + 1, most_weight);
  return {error / memory};
}

void Evidence::add_bound(double cost, const Scatter& pooled) {
  if (!known()) {
    bound_ = std::min(bound_, cost);
    return;
  }
  const double deviation = std::sqrt(variance(pooled) * (1 + 1 / std::max(weight_, 1.0)));
  hint_ = std::max(hint_ + (level_ - cost) / deviation - 0.5, 0.0);
}

void Evidence::blur(double extra, const Scatter& pooled) {
  if (known()) weight_ = std::max(1 / (1 / weight_ + extra / variance(pooled)), 1e-6);
}

void Evidence::save(OptionState& state, const Scatter& pooled) const {
  state.weight = weight_;
  state.noise = std::sqrt(variance(pooled));
  state.samples = tail_.samples;
  state.spikes = tail_.spikes;
  state.excess = tail_.excess;
}

void Evidence::restore(const OptionState& state, double level) {
  level_ = level;
  weight_ = std::min(state.weight, most_weight);
  scatter_ = {state.noise * state.noise, std::floor(std::min(state.samples, scatter_memory))};
  tail_ = {state.samples, state.spikes, state.excess};
}

}  // namespace zonetrace::tuning
