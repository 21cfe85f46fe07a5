#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Linux's files about one thread. Each result is empty where the kernel does not tell.
namespace zonetrace::zones {

/// Nanoseconds spent waiting for a CPU, from /proc/thread-self/schedstat.
std::optional<std::int64_t> wait_in_schedstat(std::string_view text);

/// From /proc/thread-self/sched.
std::optional<std::int64_t> migrations_in_sched(std::string_view text);

}  // namespace zonetrace::zones
