#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

std::optional<std::int64_t> time_waiting_for_cpu(std::int64_t /*thread_id*/) { return std::nullopt; }

std::optional<std::int64_t> process_cpu_time() { return std::nullopt; }

}  // namespace zonetrace::zones::os
