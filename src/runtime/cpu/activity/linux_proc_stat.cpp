#include <array>

#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// Reads numbers until the line ends or `numbers` is full. 0 if something else stands in their place.
std::size_t scan_numbers(std::string_view line, std::span<std::uint64_t> numbers) {
  const char* at = line.data();
  const char* const end = at + line.size();
  const auto at_digit = [&] { return at != end && *at >= '0' && *at <= '9'; };
  for (std::size_t count = 0; count < numbers.size(); ++count) {
    while (at != end && *at == ' ') ++at;
    if (!at_digit()) return at == end || *at == '\r' ? count : 0;
    std::uint64_t value = 0;
    for (; at_digit(); ++at) value = value * 10 + static_cast<std::uint64_t>(*at - '0');
    numbers[count] = value;
  }
  return numbers.size();
}

/// `line` starts at the CPU's number.
bool read_cpu_line(std::string_view line, SystemTimes& times) {
  // guest and guest_nice follow, but are counted in user and nice already
  // (kernel/sched/cputime.c, account_guest_time).
  enum Field { number, user, nice, system, idle, iowait, irq, softirq, steal, fields };
  std::array<std::uint64_t, fields> n{};
  const std::size_t count = scan_numbers(line, n);
  if (count <= idle || n[number] >= cpu_limit) return false;
  if (n[number] >= times.cpus.size()) times.cpus.resize(n[number] + 1);
  times.cpus[n[number]] = {.present = true,
                           .online = true,
                           .user = n[user] + n[nice],
                           .kernel = n[system] + n[irq] + n[softirq],
                           .idle = n[idle],
                           .iowait = n[iowait],
                           .irq = n[irq] + n[softirq],
                           .steal = n[steal]};
  times.has_iowait = times.has_iowait || count > iowait;
  times.has_irq = times.has_irq || count > softirq;
  times.has_steal = times.has_steal || count > steal;
  return true;
}

std::optional<std::uint64_t> number_after(std::string_view key, std::string_view line) {
  std::array<std::uint64_t, 1> value{};
  if (!line.starts_with(key) || scan_numbers(line.substr(key.size()), value) == 0) return std::nullopt;
  return value[0];
}

}  // namespace

bool parse_proc_stat(std::string_view text, SystemTimes& times) {
  // An offline CPU has no line (fs/proc/stat.c, show_stat).
  for (CpuTimes& cpu : times.cpus) cpu.online = false;
  bool found = false;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (line.starts_with("cpu")) {
      // The line of the sum is no use: it jumps as CPUs go offline, whose idle time then comes from
      // another count (fs/proc/stat.c, get_idle_time).
      if (!line.starts_with("cpu ") && read_cpu_line(line.substr(3), times)) found = true;
    } else if (const auto interrupts = number_after("intr ", line)) {
      times.events.interrupts.value = *interrupts;
    } else if (const auto switches = number_after("ctxt ", line)) {
      times.events.context_switches.value = *switches;
    } else if (const auto runnable = number_after("procs_running ", line)) {
      times.levels.runnable_threads = static_cast<std::int64_t>(*runnable);
      break;
    }
  }
  return found;
}

}  // namespace zonetrace::cpu
