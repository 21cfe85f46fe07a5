#include "runtime/platform/posix/counter_tasks.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include "runtime/counters/platform.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::counters::platform {
namespace {

struct ProcessStat {
  char state = 0;
  /// Numbered as in proc(5).
  std::array<std::uint64_t, 21> fields{};
};

std::optional<ProcessStat> read_process_stat(std::int64_t pid) {
  std::array<char, 1024> text{};
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", static_cast<int>(pid));
  Kernel& kernel = *live_kernel();
  const Descriptor file(kernel, kernel.open(text.data(), false));
  const int size = file ? kernel.read(file.number(), text.data(), text.size()) : 0;
  // The name may hold anything, so the fields are counted from its end.
  std::string_view rest(text.data(), static_cast<std::size_t>(std::max(size, 0)));
  rest.remove_prefix(rest.rfind(')') + 1);
  const std::string_view state = cpu::take_word(rest);
  if (state.empty()) return std::nullopt;
  ProcessStat stat{state.front()};
  for (std::size_t i = 4; i < stat.fields.size(); ++i)
    stat.fields[i] = cpu::parse_unsigned(cpu::take_word(rest)).value_or(0);
  return stat;
}

}  // namespace

const bool has_task_counts = true;

bool read_thread_usage(rusage& usage) { return getrusage(RUSAGE_THREAD, &usage) == 0; }

bool is_zombie(std::int64_t pid) {
  const std::optional<ProcessStat> stat = read_process_stat(pid);
  // The first thread may end before the others.
  return stat && stat->state == 'Z' && stat->fields[20] <= 1;
}

bool read_other_process(std::int64_t pid, UsageCounts& counts) {
  const std::optional<ProcessStat> stat = read_process_stat(pid);
  clockid_t clock{};
  timespec own{};
  if (!stat || clock_getcpuclockid(static_cast<pid_t>(pid), &clock) != 0 || clock_gettime(clock, &own) != 0)
    return false;
  const auto& field = stat->fields;
  constexpr std::uint64_t second = 1'000'000'000;
  const std::uint64_t tick = second / static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK));
  counts.values[UsageCounts::time] = static_cast<std::uint64_t>(own.tv_sec) * second +
                                     static_cast<std::uint64_t>(own.tv_nsec) + (field[16] + field[17]) * tick;
  counts.values[UsageCounts::minor_faults] = field[10] + field[11];
  counts.values[UsageCounts::major_faults] = field[12] + field[13];
  counts.values[UsageCounts::page_faults] = field[10] + field[11] + field[12] + field[13];
  return true;
}

}  // namespace zonetrace::counters::platform
