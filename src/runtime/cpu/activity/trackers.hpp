#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "runtime/cpu/activity/readers.hpp"

// A sample that comes too soon gives no reading and leaves the baseline be, so that a caller who
// asks very often still gets one now and then.
namespace zonetrace::cpu {

class UsageTracker {
 public:
  explicit UsageTracker(std::chrono::nanoseconds tick) : tick_(tick) {}

  void update(std::chrono::nanoseconds now, const SystemTimes& times);
  const UsageSample& latest() const { return latest_; }

 private:
  std::chrono::nanoseconds tick_;
  std::optional<std::chrono::nanoseconds> baseline_time_;
  std::vector<CpuTimes> baseline_;
  SystemTimes::Events baseline_events_;
  UsageSample latest_;
};

class ProcessTracker {
 public:
  ProcessTracker(std::chrono::nanoseconds tick, std::chrono::nanoseconds now, ProcessTimes first);

  Result<ProcessSample> update(std::chrono::nanoseconds now, ProcessTimes times);

 private:
  void set_baseline(std::chrono::nanoseconds now, ProcessTimes times);

  std::chrono::nanoseconds tick_;
  std::chrono::nanoseconds baseline_time_{};
  /// Its threads are sorted by id.
  ProcessTimes baseline_;
};

}  // namespace zonetrace::cpu
