#include <sched.h>

#include <array>
#include <system_error>

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// cpu_set_t holds 1,024 CPUs, or 32 on 32-bit Android, and the kernel refuses a mask that is too small.
using WideMask = std::array<cpu_set_t, cpu_limit / CPU_SETSIZE>;

}  // namespace

Result<CpuList> allowed_cpus() {
  WideMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    return Error{"cannot read the thread's affinity: " + std::generic_category().message(errno)};
  }
  CpuList cpus;
  for (int cpu = 0, count = CPU_COUNT_S(sizeof mask, mask.data()); std::ssize(cpus) < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

Result<void> platform::set_thread_affinity(std::span<const int> cpus) {
  WideMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) == 0) return {};
  if (errno == EINVAL) return Error{"none is online and in this process's cpuset"};
  return Error{std::generic_category().message(errno)};
}

std::optional<int> current_cpu() {
  const int cpu = sched_getcpu();
  return cpu >= 0 ? std::optional(cpu) : std::nullopt;
}

}  // namespace zonetrace::cpu
