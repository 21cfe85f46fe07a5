#include "runtime/profiler/sampler.hpp"

#include <utility>

#include "runtime/profiler/clock.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {

std::int64_t SampleSchedule::next(std::int64_t now) {
  slot_ += interval_;
  if (now >= slot_ + interval_) slot_ += ((now - slot_) / interval_ + 1) * interval_;
  // A step of 0.2 to 0.8 spreads the places more evenly than chance would, and keeps samples apart.
  const double chance = static_cast<double>(detail::scramble(++random_) >> 11) * 0x1p-53;
  place_ += 0.2 + 0.6 * chance;
  if (place_ >= 1) place_ -= 1;
  return slot_ + static_cast<std::int64_t>(place_ * static_cast<double>(interval_));
}

Result<std::unique_ptr<os::Worker>> start_sampler(std::int64_t interval, std::function<void()> tick) {
  const std::int64_t start = steady_nanoseconds();
  SampleSchedule schedule(start, interval, static_cast<std::uint64_t>(start));
  return os::Worker::start("zt-sampler", [schedule, tick = std::move(tick)](os::Worker& worker) mutable {
    while (worker.sleep_until(steady_time_of(schedule.next(steady_nanoseconds())))) tick();
  });
}

}  // namespace zonetrace::zones
