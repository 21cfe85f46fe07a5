#include <algorithm>

#include "runtime/cpu/activity/trackers.hpp"

namespace zonetrace::cpu {
namespace {

using std::chrono::nanoseconds;

TaskUsage task_usage(nanoseconds user, nanoseconds kernel, nanoseconds elapsed) {
  const auto percent = [&](nanoseconds part) {
    return 100 * static_cast<double>(part.count()) / static_cast<double>(elapsed.count());
  };
  return {percent(user + kernel), percent(user), percent(kernel)};
}

nanoseconds time_gained(nanoseconds before, nanoseconds after) {
  return std::max(after - before, nanoseconds(0));
}

bool by_task_id(const TaskTimes& a, const TaskTimes& b) { return a.id < b.id; }

}  // namespace

ProcessTracker::ProcessTracker(nanoseconds tick, nanoseconds now, ProcessTimes first) : tick_(tick) {
  set_baseline(now, std::move(first));
}

void ProcessTracker::set_baseline(nanoseconds now, ProcessTimes times) {
  std::sort(times.threads.begin(), times.threads.end(), by_task_id);
  baseline_ = std::move(times);
  baseline_time_ = now;
}

Result<ProcessSample> ProcessTracker::update(nanoseconds now, ProcessTimes times) {
  const TaskTimes& process = times.process;
  if (process.started != baseline_.process.started) return process_is_gone(process.id);
  ProcessSample sample{.pid = process.id, .name = process.name, .gaps = times.gaps};
  const nanoseconds elapsed = now - baseline_time_;
  if (elapsed < tick_) return sample;

  sample.usage = task_usage(time_gained(baseline_.process.user, process.user),
                            time_gained(baseline_.process.kernel, process.kernel), elapsed);
  const TaskTimes newborn;
  for (const TaskTimes& thread : times.threads) {
    const auto found =
        std::lower_bound(baseline_.threads.begin(), baseline_.threads.end(), thread, by_task_id);
    const bool known =
        found != baseline_.threads.end() && found->id == thread.id && found->started == thread.started;
    const nanoseconds user = time_gained((known ? *found : newborn).user, thread.user);
    const nanoseconds kernel = time_gained((known ? *found : newborn).kernel, thread.kernel);
    // Too much for a newborn: the last listing missed it, and its whole life would pass for this interval.
    if (!known && user + kernel > elapsed + 2 * tick_) continue;
    // Rounding to ticks can give a thread more time than has passed.
    sample.threads.push_back(
        {thread.id, thread.name, task_usage(user, kernel, std::max(elapsed, user + kernel)), thread.cpu});
  }
  std::sort(sample.threads.begin(), sample.threads.end(), [](const ThreadUsage& a, const ThreadUsage& b) {
    return std::pair(b.usage.busy, a.tid) < std::pair(a.usage.busy, b.tid);
  });
  set_baseline(now, std::move(times));
  return sample;
}

}  // namespace zonetrace::cpu
