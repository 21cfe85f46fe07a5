#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "zonetrace/cpu.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::cli::probe {

struct GpuReading {
  /// Empty if it will not tell.
  std::string name;
  std::optional<double> busy, hertz;
  /// Of main memory, per second.
  std::optional<double> read_bytes, written_bytes;
};

/// All that the monitor learnt in one interval.
struct Reading {
  /// Nanoseconds from the monitor's start to the interval's end.
  std::int64_t ts = 0;
  /// Empty where the system keeps its usage to itself.
  std::optional<cpu::UsageSample> usage;
  cpu::SensorSample sensors;
  std::optional<cpu::ProcessSample> process;
  std::vector<cpu::Gap> gaps;
  /// Empty if there is no GPU that zonetrace knows.
  std::optional<GpuReading> gpu;
};

/// One CPU's part of a reading.
struct CpuReading {
  int cpu = 0;
  std::optional<cpu::CoreClass> core_class;
  bool online = true;
  std::optional<cpu::Usage> usage;
  cpu::CpuClock clock;
};

std::vector<CpuReading> readings_by_cpu(const cpu::Info& info, const Reading& reading);

/// A row for the whole machine, whose `cpu` is NULL, then one for each CPU.
Table usage_table(const cpu::Info& info, const Reading& reading);
/// A row for the whole process, whose `tid` is NULL, then one for each thread.
Table thread_table(const cpu::Info& info, const Reading& reading);

/// Either of the two for people: only the chief columns that have values, and "all" for the first row.
Table for_people(const Table& rows);

struct Screen {
  std::size_t width = 80;
  std::size_t height = 24;
  bool colour = false;
};

/// The live view: no more lines than the screen has, and none wider.
std::vector<std::string> monitor_frame(const cpu::Info& info, const Reading& reading, const Screen& screen);

}  // namespace zonetrace::cli::probe
