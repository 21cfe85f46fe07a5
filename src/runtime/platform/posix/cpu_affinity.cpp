#include "runtime/cpu/platform.hpp"

namespace zonetrace::cpu {

Result<CpuList> allowed_cpus() { return Error{"thread affinity is unavailable on this system"}; }

Result<void> platform::set_thread_affinity(std::span<const int> /*cpus*/) { return allowed_cpus().error(); }

std::optional<int> current_cpu() { return std::nullopt; }

}  // namespace zonetrace::cpu
