#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "runtime/cpu/activity/readers.hpp"
#include "runtime/cpu/source/source.hpp"

namespace zonetrace::cpu {

/// The fields of /proc/PID/stat that follow the name, numbered as in proc(5). Those that it lacks are empty.
std::array<std::string_view, 40> stat_fields(std::string_view text);

/// Updates `times` from /proc/stat. False if no line in it is a CPU's.
bool parse_proc_stat(std::string_view text, SystemTimes& times);

SensorReader make_sysfs_sensors(std::unique_ptr<Source> source, CpuList cpus);

/// Reads /proc/self, or /proc/PID, where times are counted in `tick`s.
Result<ProcessTimes> read_procfs(Source& source, std::optional<std::int64_t> pid,
                                 std::chrono::nanoseconds tick);

}  // namespace zonetrace::cpu
