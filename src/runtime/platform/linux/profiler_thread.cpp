#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <utility>

#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/scheduler_text.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

using ProcBuffer = std::array<char, 1024>;

/// The start of one of a thread's files in /proc, or nothing. No descriptor is kept, so none can
/// leak or be closed behind the library's back.
std::string_view read_thread_file(const char* path, ProcBuffer& buffer) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const ssize_t size = read(descriptor, buffer.data(), buffer.size());
  ::close(descriptor);
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

std::int64_t time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// These change only when the thread is switched out, so the files are read only after that.
struct SchedulerCounts {
  std::int64_t on_cpu = 0;
  std::int64_t switches = -1;
  std::optional<std::int64_t> waiting_for_cpu;
  std::optional<std::int64_t> migrations;
};

}  // namespace

std::int64_t thread_id() { return syscall(SYS_gettid); }

std::string thread_name() {
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  return name.data();
}

void name_this_thread(const char* name) { prctl(PR_SET_NAME, name); }

profiles::Usage thread_usage() {
  using profiles::Usage;
  static constinit thread_local SchedulerCounts known;
  Usage usage;
  // If the thread is switched out between these readings, they are not of one moment: take them again.
  for (int attempt = 0; attempt < 4; ++attempt) {
    usage.values[Usage::on_cpu] = time_on(CLOCK_THREAD_CPUTIME_ID);
    usage.values[Usage::wall] = steady_now();
    rusage counts{};
    getrusage(RUSAGE_THREAD, &counts);
    usage.values[Usage::voluntary_switches] = counts.ru_nvcsw;
    usage.values[Usage::involuntary_switches] = counts.ru_nivcsw;
    usage.values[Usage::minor_faults] = counts.ru_minflt;
    usage.values[Usage::major_faults] = counts.ru_majflt;

    const std::int64_t switches = counts.ru_nvcsw + counts.ru_nivcsw;
    // Time on the CPU goes back only in the child of a fork, whose counts begin anew.
    const bool forked =
        *usage.values[Usage::on_cpu] < std::exchange(known.on_cpu, *usage.values[Usage::on_cpu]);
    if (switches == known.switches && !forked) break;
    ProcBuffer buffer;
    known.switches = switches;
    known.waiting_for_cpu = wait_in_schedstat(read_thread_file("/proc/thread-self/schedstat", buffer));
    known.migrations = migrations_in_sched(read_thread_file("/proc/thread-self/sched", buffer));
  }
  usage.values[Usage::waiting_for_cpu] = known.waiting_for_cpu;
  usage.values[Usage::migrations] = known.migrations;
  return usage;
}

std::optional<profiles::CpuWait> cpu_wait(std::int64_t thread_id) {
  if (thread_id == 0) return std::nullopt;
  const KeepLastError kept;
  const std::string path = "/proc/self/task/" + std::to_string(thread_id) + "/schedstat";
  ProcBuffer buffer;
  const std::optional<std::int64_t> waited = wait_in_schedstat(read_thread_file(path.c_str(), buffer));
  return waited ? std::optional(profiles::CpuWait{steady_now(), *waited}) : std::nullopt;
}

std::optional<std::int64_t> process_cpu_time() { return time_on(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace zonetrace::zones::os
