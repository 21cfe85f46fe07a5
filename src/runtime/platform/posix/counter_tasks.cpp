#include "runtime/platform/posix/counter_tasks.hpp"

namespace zonetrace::counters::platform {

Kernel* live_kernel() { return nullptr; }
bool read_thread_usage(rusage& /*usage*/) { return false; }
bool read_other_process(std::int64_t /*pid*/, UsageCounts& /*counts*/) { return false; }
bool is_zombie(std::int64_t /*pid*/) { return false; }

}  // namespace zonetrace::counters::platform
