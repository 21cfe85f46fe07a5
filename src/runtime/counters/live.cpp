#include "runtime/counters/live.hpp"

#include "runtime/counters/perf/source.hpp"
#include "runtime/counters/platform.hpp"
#include "runtime/cpu/platform.hpp"

namespace zonetrace::counters {

LiveSources::LiveSources(const cpu::Info& (*cpu_info)()) {
  if (Kernel* kernel = platform::live_kernel()) {
#if defined(__arm__) || defined(__aarch64__)
    constexpr bool is_arm = true;
#else
    constexpr bool is_arm = false;
#endif
    files = cpu::platform::live_source();
    machine.emplace(Machine{*kernel, *files, steady_now, is_arm, cpu_info});
    sources.push_back(perf::make_source(*machine));
  }
  sources.push_back(make_usage_source());
}

Result<CounterSet> LiveSources::open(std::span<const std::string> names, const Options& options) const {
  if (options.scope == Scope::thread && options.pid != 0)
    return Error{"a pid needs the scope process or command", ErrorKind::bad_argument};
  if (options.scope == Scope::command && options.pid == 0)
    return Error{"the scope command needs the pid of a child", ErrorKind::bad_argument};
  if (options.pid != 0 &&
      (options.pid < 0 || options.pid > INT32_MAX || !platform::process_exists(options.pid)))
    return Error{"there is no process " + std::to_string(options.pid)};
  return open_set(sources, steady_now, names, options);
}

}  // namespace zonetrace::counters
