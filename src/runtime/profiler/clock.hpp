#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "runtime/cpu/steady_now.hpp"
#include "runtime/profiler/cycle_counter.hpp"

namespace zonetrace::zones {

using Ticks = std::uint64_t;

/// The counters of two CPUs may differ a little, so an end can lie before its start.
constexpr Ticks ticks_between(Ticks start, Ticks end) { return end > start ? end - start : 0; }

/// Turns ticks into nanoseconds.
struct TickScale {
  double nanoseconds_per_tick = 1;
  /// One moment on both clocks.
  Ticks ticks = 0;
  std::int64_t nanoseconds = 0;

  std::int64_t duration(Ticks span) const {
    return std::llround(static_cast<double>(span) * nanoseconds_per_tick);
  }
  /// On std::chrono::steady_clock.
  std::int64_t time(Ticks moment) const {
    return moment < ticks ? nanoseconds - duration(ticks - moment) : nanoseconds + duration(moment - ticks);
  }
};

/// The cycle counter where it can be trusted, else the system's clock. Its rate is measured when a
/// report needs it, because firmware states it wrongly and a measurement at the start would have to wait.
class Clock {
 public:
  Clock();
  explicit Clock(bool use_counter);

  bool uses_counter() const { return use_counter_; }
  Ticks now() const { return use_counter_ ? cycle_counter::read() : static_cast<Ticks>(steady_now()); }
  std::string_view name() const { return use_counter_ ? cycle_counter::name : "steady_clock"; }

  // The rest is not thread-safe.

  /// Good to some tens of nanoseconds over `span`. It stays the same until a longer span is asked for,
  /// so that the same ticks give the same times in every report.
  TickScale scale_for(Ticks span) { return measured_over_ > span ? scale_ : fresh_scale(); }
  /// Measured anew, up to this moment.
  TickScale fresh_scale();
  /// Nanoseconds from one value to the next, rounded up.
  std::int64_t step();

 private:
  TickScale read_both() const;

  bool use_counter_;
  TickScale origin_;
  TickScale scale_;
  Ticks measured_over_ = 0;
  Ticks step_ = 0;
};

}  // namespace zonetrace::zones
