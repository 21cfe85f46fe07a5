#include "runtime/profiler/clock.hpp"

#include <algorithm>
#include <limits>

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {
namespace {

constexpr std::int64_t shortest_calibration = 1'000'000;

bool counter_is_usable() {
  static const bool usable = cycle_counter::is_steady() && os::trusts_cycle_counter();
  return usable;
}

double rate_between(const TickScale& first, const TickScale& second) {
  return static_cast<double>(second.nanoseconds - first.nanoseconds) /
         static_cast<double>(std::max<Ticks>(ticks_between(first.ticks, second.ticks), 1));
}

bool agree(double rate, double other) { return std::abs(rate / other - 1) < 0.005; }

}  // namespace

Clock::Clock() : Clock(counter_is_usable()) {}

Clock::Clock(bool use_counter) : use_counter_(use_counter), origin_(read_both()) {}

// The tightest of a few tries, as any one of them may be interrupted.
TickScale Clock::read_both() const {
  TickScale best;
  Ticks tightest = std::numeric_limits<Ticks>::max();
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Ticks before = now();
    const std::int64_t nanoseconds = steady_now();
    if (const Ticks width = now() - before; width < tightest) {
      tightest = width;
      best = {.ticks = before + width / 2, .nanoseconds = nanoseconds};
    }
  }
  return best;
}

TickScale Clock::fresh_scale() {
  if (!use_counter_) return {};
  TickScale latest = read_both();
  // A long measurement is precise, but while a machine is suspended one clock may run on without
  // the other. So it must agree with the rate known so far, or else with a short measurement.
  if (measured_over_ == 0 || !agree(rate_between(origin_, latest), scale_.nanoseconds_per_tick)) {
    const TickScale recent = latest;
    while (steady_now() < recent.nanoseconds + shortest_calibration) continue;
    latest = read_both();
    if (!agree(rate_between(origin_, latest), rate_between(recent, latest))) origin_ = recent;
  }
  scale_ = {rate_between(origin_, latest), latest.ticks, latest.nanoseconds};
  measured_over_ = ticks_between(origin_.ticks, scale_.ticks);
  return scale_;
}

std::int64_t Clock::step() {
  if (step_ == 0) {
    // Where two reads in a row never agree, the clock is finer than can be seen from here.
    Ticks smallest = std::numeric_limits<Ticks>::max();
    bool repeats = false;
    for (int change = 0; change < 16; ++change) {
      const Ticks first = now();
      Ticks next = now();
      for (; next == first; next = now()) repeats = true;
      smallest = std::min(smallest, next - first);
    }
    step_ = repeats ? smallest : 1;
  }
  return static_cast<std::int64_t>(std::ceil(static_cast<double>(step_) * scale_for(0).nanoseconds_per_tick));
}

}  // namespace zonetrace::zones
