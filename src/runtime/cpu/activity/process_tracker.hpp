#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "runtime/cpu/activity/readers.hpp"

namespace zonetrace::cpu {

/// A sample that comes too soon gives no reading and leaves the baseline be, as in UsageTracker.
class ProcessTracker {
 public:
  ProcessTracker(std::chrono::nanoseconds now, ProcessTimes first)
      : baseline_time_(now), baseline_(std::move(first)) {}

  Result<ProcessSample> update(std::chrono::nanoseconds now, ProcessTimes times) {
    const TaskTimes& process = times.process;
    if (process.started != baseline_.process.started) return process_is_gone(process.id);
    ProcessSample sample{.pid = process.id, .name = process.name, .gaps = times.gaps};
    const auto elapsed = now - baseline_time_;
    if (elapsed < times.tick) return sample;

    sample.usage = usage_of(time_gained(baseline_.process, process), elapsed);
    std::map<std::pair<std::int64_t, std::uint64_t>, TaskTimes> earlier;
    for (const TaskTimes& thread : baseline_.threads) earlier[{thread.id, thread.started}] = thread;
    for (const TaskTimes& thread : times.threads) {
      const auto [before, is_new] = earlier.try_emplace({thread.id, thread.started});
      const TaskTimes gained = time_gained(before->second, thread);
      const auto busy = gained.user + gained.kernel;
      // Too much for a new thread: the last listing missed it, and its whole life would pass for this
      // interval.
      if (is_new && busy > elapsed + 2 * times.tick) continue;
      // Rounding to ticks can give a thread more time than has passed.
      sample.threads.push_back(
          {thread.id, thread.name, usage_of(gained, std::max(elapsed, busy)), thread.cpu});
    }
    std::sort(sample.threads.begin(), sample.threads.end(), [](const ThreadUsage& a, const ThreadUsage& b) {
      return std::pair(b.usage.busy, a.tid) < std::pair(a.usage.busy, b.tid);
    });
    baseline_time_ = now;
    baseline_ = std::move(times);
    return sample;
  }

 private:
  static TaskTimes time_gained(const TaskTimes& before, const TaskTimes& after) {
    return {.user = std::max(after.user, before.user) - before.user,
            .kernel = std::max(after.kernel, before.kernel) - before.kernel};
  }

  static TaskUsage usage_of(const TaskTimes& gained, std::chrono::nanoseconds elapsed) {
    const auto percent = [&](std::chrono::nanoseconds part) {
      return 100 * static_cast<double>(part.count()) / static_cast<double>(elapsed.count());
    };
    return {percent(gained.user + gained.kernel), percent(gained.user), percent(gained.kernel)};
  }

  std::chrono::nanoseconds baseline_time_;
  ProcessTimes baseline_;
};

}  // namespace zonetrace::cpu
