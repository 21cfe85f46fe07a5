#include "runtime/cpu/placement.hpp"

#include "runtime/cpu/platform.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {

CpuList cpus_of(CoreClass core_class) { return info().cpus_of(core_class); }

Result<CpuList> pin_thread(const Info& machine, CoreClass core_class) {
  CpuList cpus = machine.cpus_of(core_class);
  if (cpus.empty() && core_class == CoreClass::prime) cpus = machine.cpus_of(CoreClass::performance);
  // Pinning to every CPU would undo the user's taskset.
  return cpus.empty() ? allowed_cpus() : pin_thread(cpus);
}

Result<CpuList> pin_thread(CoreClass core_class) { return pin_thread(info(), core_class); }

Result<CpuList> pin_thread(std::span<const int> cpus) {
  if (cpus.empty()) return Error{"cannot pin a thread to no CPU at all", ErrorKind::bad_argument};
  for (const int cpu : cpus) {
    if (cpu < 0 || cpu >= cpu_limit) {
      return Error{std::to_string(cpu) + " is not the number of a CPU", ErrorKind::bad_argument};
    }
  }
  if (const auto pinned = platform::set_thread_affinity(cpus); !pinned) {
    return Error{"cannot pin the thread to " + name_cpus(cpus) + ": " + pinned.error().message};
  }
  return allowed_cpus();
}

std::optional<CoreClass> current_class() {
  // The first detection can move the thread, so it comes before the question.
  const Info& machine = info();
  const Cpu* cpu = machine.find(current_cpu().value_or(-1));
  return cpu != nullptr ? cpu->core_class : std::nullopt;
}

}  // namespace zonetrace::cpu
