#include "runtime/platform/posix/counter_tasks.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include "runtime/counters/platform.hpp"
#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::platform {
namespace {

using StatText = std::array<char, 1024>;

auto read_process_stat(std::int64_t pid, StatText& text) {
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", static_cast<int>(pid));
  Kernel& kernel = *live_kernel();
  const Descriptor file(kernel, kernel.open(text.data(), false));
  const int size = file ? kernel.read(file.number(), text.data(), text.size()) : 0;
  return cpu::stat_fields({text.data(), static_cast<std::size_t>(std::max(size, 0))});
}

}  // namespace

bool read_thread_usage(rusage& usage) { return getrusage(RUSAGE_THREAD, &usage) == 0; }

bool is_zombie(std::int64_t pid) {
  StatText text;
  const auto stat = read_process_stat(pid, text);
  // The first thread may end before the others.
  return stat[3] == "Z" && cpu::parse_unsigned(stat[20]) <= 1U;
}

bool read_other_process(std::int64_t pid, UsageCounts& counts) {
  StatText text;
  const auto stat = read_process_stat(pid, text);
  clockid_t clock{};
  timespec own{};
  if (stat[3].empty() || clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0 ||
      clock_gettime(clock, &own) != 0)
    return false;
  const auto field = [&](std::size_t number) { return cpu::parse_unsigned(stat[number]).value_or(0); };
  constexpr std::uint64_t second = 1'000'000'000;
  const std::uint64_t tick = second / static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK));
  counts.values[UsageCounts::time] = static_cast<std::uint64_t>(own.tv_sec) * second +
                                     static_cast<std::uint64_t>(own.tv_nsec) + (field(16) + field(17)) * tick;
  counts.values[UsageCounts::minor_faults] = field(10) + field(11);
  counts.values[UsageCounts::major_faults] = field(12) + field(13);
  counts.values[UsageCounts::page_faults] = field(10) + field(11) + field(12) + field(13);
  return true;
}

}  // namespace zonetrace::counters::platform
