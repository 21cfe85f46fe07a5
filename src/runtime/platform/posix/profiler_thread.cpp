#include <ctime>

#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/system.hpp"

// POSIX has neither ids nor names for threads, and tells only their time on the CPU.
namespace zonetrace::zones::os {

std::int64_t thread_id() { return 0; }

std::string thread_name() { return {}; }

void name_this_thread(const char* /*name*/) {}

profiles::Usage thread_usage() {
  timespec on_cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &on_cpu);
  profiles::Usage usage;
  usage.values[profiles::Usage::on_cpu] = std::int64_t{on_cpu.tv_sec} * 1'000'000'000 + on_cpu.tv_nsec;
  usage.values[profiles::Usage::wall] = steady_now();
  return usage;
}

std::optional<profiles::CpuWait> cpu_wait(std::int64_t /*thread_id*/) { return std::nullopt; }

std::optional<std::int64_t> process_cpu_time() { return std::nullopt; }

}  // namespace zonetrace::zones::os
