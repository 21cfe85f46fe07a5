#include "runtime/profiler/sampler.hpp"

#include <utility>

#include "runtime/profiler/impl.hpp"
#include "runtime/text/quantities.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace {
namespace zones {
namespace {

void take_sample(ProfilerImpl& profiler) {
  const std::lock_guard lock(profiler.mutex);
  const std::int64_t now = steady_now();
  const std::int64_t elapsed = now - std::exchange(profiler.last_tick_at, now);
  bool busy = false;
  for (const auto& state : profiler.states) busy = state->sample(elapsed) || busy;
  ++profiler.sampling.ticks;
  profiler.sampling.busy_ticks += busy ? 1 : 0;
  profiler.sampling.duration += elapsed;
}

}  // namespace

std::int64_t SampleSchedule::next(std::int64_t now) {
  slot_ += interval_;
  if (now >= slot_ + interval_) slot_ += ((now - slot_) / interval_ + 1) * interval_;
  // A step of 0.2 to 0.8 spreads the places more evenly than chance would, and keeps samples apart.
  const double chance = static_cast<double>(detail::scramble(++random_) >> 11) * 0x1p-53;
  place_ += 0.2 + 0.6 * chance;
  if (place_ >= 1) place_ -= 1;
  return slot_ + static_cast<std::int64_t>(place_ * static_cast<double>(interval_));
}

}  // namespace zones

Result<void> Profiler::start_sampling(std::chrono::nanoseconds interval) {
  if (interval < std::chrono::microseconds(10) || interval > std::chrono::hours(1)) {
    return Error{"cannot sample every " + text::format_duration(interval.count()) +
                     ": give an interval from 10 us to 1 hour",
                 ErrorKind::bad_argument};
  }
  zones::ProfilerImpl& self = *impl_;
  self.outlive_unloading();
  const std::lock_guard sampler_lock(self.sampler_mutex);
  self.sampler.reset();
  std::unique_lock lock(self.mutex);
  if (self.sampling.ticks > 0 && self.sampling.interval != interval.count()) self.interval_changed = true;
  self.sampling.interval = interval.count();
  const std::int64_t start = self.last_tick_at = steady_now();
  lock.unlock();

  zones::SampleSchedule schedule(start, interval.count(), static_cast<std::uint64_t>(start));
  auto started = zones::os::Worker::start("zt-sampler", [schedule, &self](zones::os::Worker& worker) mutable {
    while (worker.sleep_until(zones::steady_time_of(schedule.next(steady_now())))) zones::take_sample(self);
  });
  if (!started) return started.error();
  self.sampler = std::move(*started);
  return {};
}

void Profiler::stop_sampling() {
  const std::lock_guard lock(impl_->sampler_mutex);
  impl_->sampler.reset();
}

bool Profiler::is_sampling() const {
  const std::lock_guard lock(impl_->sampler_mutex);
  return impl_->sampler != nullptr;
}

std::uint64_t Profiler::ticks() const {
  const std::lock_guard lock(impl_->mutex);
  return static_cast<std::uint64_t>(impl_->sampling.ticks);
}

}  // namespace zonetrace
