#pragma once

#include <cstdint>
#include <memory>

#include "runtime/counters/kernel.hpp"
#include "runtime/counters/usage.hpp"

// All that the counters ask of the OS. Each folder of runtime/platform answers in its counter_*.cpp.
namespace zonetrace::counters::platform {

/// Null where the kernel is not Linux.
Kernel* live_kernel();
std::unique_ptr<UsageReader> open_usage(const Options& options);
/// False for one that has ended, even if its parent has yet to notice.
bool process_exists(std::int64_t pid);

}  // namespace zonetrace::counters::platform
