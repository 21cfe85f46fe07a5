#include "runtime/cpu/platform.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

namespace zonetrace::cpu {

using platform::active_groups;
using platform::call_failed;

Result<CpuList> allowed_cpus() {
  GROUP_AFFINITY affinity{};
  if (!GetThreadGroupAffinity(GetCurrentThread(), &affinity)) return call_failed("GetThreadGroupAffinity");
  CpuList cpus;
  active_groups().append_cpus(affinity.Group, affinity.Mask, cpus);
  return cpus;
}

Result<void> platform::set_thread_affinity(std::span<const int> cpus) {
  const ProcessorGroups groups = active_groups();
  const auto best = groups.fullest_group(cpus);
  GROUP_AFFINITY wanted{};
  wanted.Group = static_cast<WORD>(best.group);
  wanted.Mask = static_cast<KAFFINITY>(best.mask);
  // Windows refuses a thread's mask that reaches outside its process's; Linux cuts it to fit.
  DWORD_PTR process = 0;
  DWORD_PTR system = 0;
  if (groups.count() == 1 && GetProcessAffinityMask(GetCurrentProcess(), &process, &system))
    wanted.Mask &= process;
  if (wanted.Mask == 0) return Error{"none is active and in this process's affinity"};
  if (!SetThreadGroupAffinity(GetCurrentThread(), &wanted, nullptr))
    return call_failed("SetThreadGroupAffinity");
  return {};
}

std::optional<int> current_cpu() {
  static const ProcessorGroups* const groups = new ProcessorGroups(active_groups());
  PROCESSOR_NUMBER here{};
  GetCurrentProcessorNumberEx(&here);
  return groups->number(here.Group, here.Number);
}

}  // namespace zonetrace::cpu
