#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "zonetrace/cpu.hpp"

// Running totals as each OS gives them. The trackers turn two of them into a reading.
namespace zonetrace::cpu {

/// In any one unit. Only `irq` overlaps another: it is part of `kernel`.
struct CpuTimes {
  bool present = false;
  bool online = false;
  std::uint64_t user = 0;
  std::uint64_t kernel = 0;
  std::uint64_t idle = 0;
  std::uint64_t iowait = 0;
  std::uint64_t irq = 0;
  std::uint64_t steal = 0;
};

/// A count that starts again after `mask`.
struct EventCount {
  std::uint64_t value = 0;
  std::uint64_t mask = UINT64_MAX;
};

struct SystemTimes {
  /// Indexed by CPU number.
  std::vector<CpuTimes> cpus;
  bool has_iowait = false;
  bool has_irq = false;
  bool has_steal = false;
  /// A total of 0 is one that the system does not keep.
  struct Events {
    EventCount context_switches, interrupts, system_calls, page_faults, read_bytes, written_bytes;
  } events;
  /// Those that are no rates.
  SystemCounters levels;
};

class TimesReader {
 public:
  virtual ~TimesReader() = default;
  /// How often the totals move.
  virtual std::chrono::nanoseconds tick() const = 0;
  /// Given the same `times` again, it allocates only if a CPU was added.
  virtual Result<void> read(SystemTimes& times) = 0;
};

using SensorReader = std::function<SensorSample()>;

struct TaskTimes {
  std::int64_t id = 0;
  /// In any unit; it tells a reused id from the first.
  std::uint64_t started = 0;
  std::string name;
  std::chrono::nanoseconds user{};
  std::chrono::nanoseconds kernel{};
  std::optional<int> cpu;
};

struct ProcessTimes {
  /// How often they move.
  std::chrono::nanoseconds tick{};
  TaskTimes process;
  std::vector<TaskTimes> threads;
  std::vector<Gap> gaps;
};

using ProcessReader = std::function<Result<ProcessTimes>()>;

inline Error process_is_gone(std::int64_t pid) {
  return {"process " + std::to_string(pid) + " has ended, or is hidden from this user"};
}

}  // namespace zonetrace::cpu
