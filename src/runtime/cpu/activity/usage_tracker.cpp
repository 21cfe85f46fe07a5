#include <algorithm>

#include "runtime/cpu/activity/trackers.hpp"

namespace zonetrace::cpu {
namespace {

struct TimeSpent {
  double user = 0, kernel = 0, idle = 0, iowait = 0, irq = 0, steal = 0;

  double total() const { return user + kernel + idle + iowait + steal; }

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
};

std::optional<Usage> usage_of(const TimeSpent& spent, const SystemTimes& times) {
  const double total = spent.total();
  if (total == 0) return std::nullopt;
  const auto percent = [total](double part) { return 100 * part / total; };
  Usage usage{.busy = percent(spent.user + spent.kernel + spent.steal),
              .user = percent(spent.user),
              .kernel = percent(spent.kernel),
              .idle = percent(spent.idle)};
  if (times.has_iowait) usage.iowait = percent(spent.iowait);
  if (times.has_irq) usage.irq = percent(spent.irq);
  if (times.has_steal) usage.steal = percent(spent.steal);
  return usage;
}

void set_rates(SystemCounters& counters, const SystemTimes::Events& before, const SystemTimes::Events& after,
               std::chrono::duration<double> elapsed) {
  const auto rate = [&](EventCount SystemTimes::Events::*member) -> std::optional<double> {
    const EventCount first = before.*member;
    const EventCount last = after.*member;
    if (last.value == 0 || (last.mask == UINT64_MAX && last.value < first.value)) return std::nullopt;
    return static_cast<double>((last.value - first.value) & last.mask) / elapsed.count();
  };
  counters.context_switches = rate(&SystemTimes::Events::context_switches);
  counters.interrupts = rate(&SystemTimes::Events::interrupts);
  counters.system_calls = rate(&SystemTimes::Events::system_calls);
  counters.page_faults = rate(&SystemTimes::Events::page_faults);
  counters.read_bytes = rate(&SystemTimes::Events::read_bytes);
  counters.written_bytes = rate(&SystemTimes::Events::written_bytes);
}

}  // namespace

void UsageTracker::update(std::chrono::nanoseconds now, const SystemTimes& times) {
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
    const bool comparable = before.online && after.online;
    if (due && comparable) {
      TimeSpent spent;
      spent.add(before, after);
      by_all.add(before, after);
      reading.usage = usage_of(spent, times);
    }
    // A CPU that has just come online starts with the next window, so that its own is not short.
    if (due || !baseline_time_ || !after.online) before = after;
  }
  latest_.total = usage_of(by_all, times);
  latest_.system = {.runnable_threads = times.runnable_threads,
                    .available_bytes = times.available_bytes,
                    .committed_bytes = times.committed_bytes};
  if (due) set_rates(latest_.system, baseline_events_, times.events, now - *baseline_time_);
  if (due || !baseline_time_) {
    baseline_time_ = now;
    baseline_events_ = times.events;
  }
}

}  // namespace zonetrace::cpu
