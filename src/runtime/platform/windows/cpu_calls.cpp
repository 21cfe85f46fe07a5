#include "runtime/platform/windows/cpu_calls.hpp"

#include <powrprof.h>

#include "runtime/cpu/source/process_files.hpp"

namespace zonetrace::cpu::platform {
namespace {

std::optional<std::string> power_of_own_group() {
  std::string bytes(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) * processor_power_size, '\0');
  const auto size = static_cast<ULONG>(bytes.size());
  if (CallNtPowerInformation(ProcessorInformation, nullptr, 0, bytes.data(), size) != 0) return std::nullopt;
  return bytes;
}

}  // namespace

Error call_failed(const char* call) {
  const DWORD code = GetLastError();
  return {std::string(call) + " failed with Windows error " + std::to_string(code)};
}

ProcessorGroups active_groups() {
  ProcessorGroups groups;
  for (WORD group = 0; group < GetActiveProcessorGroupCount(); ++group) {
    groups.cover(group, static_cast<int>(GetActiveProcessorCount(group)));
  }
  return groups;
}

std::optional<std::string> power_of_group(int group) {
  PROCESSOR_NUMBER here{};
  GetCurrentProcessorNumberEx(&here);
  if (here.Group == group) return power_of_own_group();
  return read_on_cpu(std::to_string(active_groups().first_of(group)), power_of_own_group);
}

}  // namespace zonetrace::cpu::platform
