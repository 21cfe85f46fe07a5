#pragma once

#include <algorithm>
#include <chrono>

#include "runtime/cpu/activity/readers.hpp"

namespace zonetrace::cpu {

/// A sample that comes too soon gives no reading and leaves the baseline be, so that a caller who
/// asks very often still gets one now and then.
class UsageTracker {
 public:
  explicit UsageTracker(std::chrono::nanoseconds tick) : tick_(tick) {}

  void update(std::chrono::nanoseconds now, const SystemTimes& times) {
    // Two samples that merely straddle a tick would read 0% or 100%.
    const bool due = baseline_time_ && now - *baseline_time_ >= tick_;
    baseline_.resize(times.cpus.size());
    latest_.cpus.clear();
    latest_.cpus.reserve(times.cpus.size());
    TimeSpent by_all;
    for (std::size_t cpu = 0; cpu < times.cpus.size(); ++cpu) {
      const CpuTimes& after = times.cpus[cpu];
      if (!after.present) continue;
      CpuUsage& reading = latest_.cpus.emplace_back(CpuUsage{static_cast<int>(cpu), after.online});
      CpuTimes& before = baseline_[cpu];
      if (due && before.online && after.online) {
        TimeSpent spent;
        spent.add(before, after);
        by_all.add(before, after);
        reading.usage = spent.shares(times);
      }
      // A CPU that has just come online starts with the next window, so that its own is not short.
      if (due || !baseline_time_ || !after.online) before = after;
    }
    latest_.total = by_all.shares(times);
    latest_.system = times.levels;
    if (due) set_rates(times.events, now - *baseline_time_);
    if (due || !baseline_time_) {
      baseline_time_ = now;
      baseline_events_ = times.events;
    }
  }

  const UsageSample& latest() const { return latest_; }

 private:
  struct TimeSpent {
    double user = 0, kernel = 0, idle = 0, iowait = 0, irq = 0, steal = 0;

    void add(const CpuTimes& before, const CpuTimes& after) {
      // iowait runs backwards when a waiting thread wakes on another CPU; that it may fall is documented
      // (Documentation/filesystems/proc.rst).
      const auto gain = [&](std::uint64_t CpuTimes::*member) {
        return after.*member > before.*member ? static_cast<double>(after.*member - before.*member) : 0.0;
      };
      user += gain(&CpuTimes::user);
      kernel += gain(&CpuTimes::kernel);
      idle += gain(&CpuTimes::idle);
      iowait += gain(&CpuTimes::iowait);
      irq += std::min(gain(&CpuTimes::irq), gain(&CpuTimes::kernel));
      steal += gain(&CpuTimes::steal);
    }

    std::optional<Usage> shares(const SystemTimes& times) const {
      const double total = user + kernel + idle + iowait + steal;
      if (total == 0) return std::nullopt;
      const auto percent = [total](double part) { return 100 * part / total; };
      Usage usage{.busy = percent(user + kernel + steal),
                  .user = percent(user),
                  .kernel = percent(kernel),
                  .idle = percent(idle)};
      if (times.has_iowait) usage.iowait = percent(iowait);
      if (times.has_irq) usage.irq = percent(irq);
      if (times.has_steal) usage.steal = percent(steal);
      return usage;
    }
  };

  void set_rates(const SystemTimes::Events& events, std::chrono::duration<double> elapsed) {
    const auto rate = [&](EventCount SystemTimes::Events::*member) -> std::optional<double> {
      const EventCount first = baseline_events_.*member;
      const EventCount last = events.*member;
      if (last.value == 0 || (last.mask == UINT64_MAX && last.value < first.value)) return std::nullopt;
      return static_cast<double>((last.value - first.value) & last.mask) / elapsed.count();
    };
    latest_.system.context_switches = rate(&SystemTimes::Events::context_switches);
    latest_.system.interrupts = rate(&SystemTimes::Events::interrupts);
    latest_.system.system_calls = rate(&SystemTimes::Events::system_calls);
    latest_.system.page_faults = rate(&SystemTimes::Events::page_faults);
    latest_.system.read_bytes = rate(&SystemTimes::Events::read_bytes);
    latest_.system.written_bytes = rate(&SystemTimes::Events::written_bytes);
  }

  std::chrono::nanoseconds tick_;
  std::optional<std::chrono::nanoseconds> baseline_time_;
  std::vector<CpuTimes> baseline_;
  SystemTimes::Events baseline_events_;
  UsageSample latest_;
};

}  // namespace zonetrace::cpu
