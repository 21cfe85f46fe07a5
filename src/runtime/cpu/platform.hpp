#pragma once

#include <memory>
#include <optional>
#include <span>

#include "runtime/cpu/activity/readers.hpp"
#include "runtime/cpu/source/source.hpp"
#include "zonetrace/cpu.hpp"

// All that the CPU code asks of the OS. Each folder of runtime/platform answers in its cpu_*.cpp, which also
// define allowed_cpus() and current_cpu().
namespace zonetrace::cpu::platform {

std::unique_ptr<Source> live_source();

/// `cpus` is not empty, and its numbers are below cpu_limit.
Result<void> set_thread_affinity(std::span<const int> cpus);

Result<std::unique_ptr<TimesReader>> open_times();
SensorReader open_sensors();
ProcessReader open_process(std::optional<std::int64_t> pid);

}  // namespace zonetrace::cpu::platform
