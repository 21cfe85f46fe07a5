#pragma once

#include <sys/resource.h>

#include <cstdint>

#include "runtime/counters/platform.hpp"

// What POSIX has no call for. Linux has its own counter_tasks.cpp.
namespace zonetrace::counters::platform {

bool read_thread_usage(rusage& usage);
/// Time and faults of a living process and of the children that it has waited for.
bool read_other_process(std::int64_t pid, UsageCounts& counts);
bool is_zombie(std::int64_t pid);

}  // namespace zonetrace::counters::platform
