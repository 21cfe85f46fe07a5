#pragma once

#include <cstdint>

namespace zonetrace::zones {

/// Says when to sample: once in each interval, at a place within it that keeps changing, so that work
/// with a period of its own is seen in all of its phases. Times are nanoseconds.
class SampleSchedule {
 public:
  SampleSchedule(std::int64_t start, std::int64_t interval, std::uint64_t seed)
      : slot_(start - interval), interval_(interval), random_(seed) {}

  /// A sampler that ran late skips what it missed: catching up would sample one moment many times.
  std::int64_t next(std::int64_t now);

 private:
  std::int64_t slot_;
  std::int64_t interval_;
  std::uint64_t random_;
  double place_ = 0;
};

}  // namespace zonetrace::zones
