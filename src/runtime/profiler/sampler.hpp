#pragma once

#include <cstdint>

#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {

/// Says when to sample: once in each interval, at a place within it that keeps changing, so that work
/// with a period of its own is seen in all of its phases. Times are nanoseconds.
class SampleSchedule {
 public:
  SampleSchedule(std::int64_t start, std::int64_t interval, std::uint64_t seed)
      : slot_(start - interval), interval_(interval), random_(seed) {}

  /// A sampler that ran late skips what it missed: catching up would sample one moment many times.
  std::int64_t next(std::int64_t now) {
    slot_ += interval_;
    if (now >= slot_ + interval_) slot_ += ((now - slot_) / interval_ + 1) * interval_;
    // A step of 0.2 to 0.8 spreads the places more evenly than chance would, and keeps samples apart.
    const double chance = static_cast<double>(detail::scramble(++random_) >> 11) * 0x1p-53;
    place_ += 0.2 + 0.6 * chance;
    if (place_ >= 1) place_ -= 1;
    return slot_ + static_cast<std::int64_t>(place_ * static_cast<double>(interval_));
  }

 private:
  std::int64_t slot_;
  std::int64_t interval_;
  std::uint64_t random_;
  double place_ = 0;
};

}  // namespace zonetrace::zones
