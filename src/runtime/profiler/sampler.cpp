#include "runtime/profiler/sampler.hpp"

#include <utility>

#include "runtime/profiler/impl.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace {
namespace {

void take_sample(zones::ProfilerImpl& profiler) {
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
  auto started = zones::os::start_worker("zt-sampler", [schedule, &self](zones::os::Worker& worker) mutable {
    while (worker.sleep_until(schedule.next(steady_now()))) take_sample(self);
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
