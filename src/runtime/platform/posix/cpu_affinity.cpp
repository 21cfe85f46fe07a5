#include "runtime/cpu/platform.hpp"

namespace zonetrace::cpu::platform {

Result<CpuList> thread_affinity() { return Error{"thread affinity is unavailable on this system"}; }

Result<void> set_thread_affinity(std::span<const int> /*cpus*/) { return thread_affinity().error(); }

std::optional<int> running_cpu() { return std::nullopt; }

}  // namespace zonetrace::cpu::platform
