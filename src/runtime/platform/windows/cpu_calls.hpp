#pragma once

#include <optional>
#include <string>

#include "runtime/cpu/detect/windows_records.hpp"
#include "runtime/cpu/source/process_files.hpp"
#include "runtime/platform/windows/win32.hpp"

// This needs windows.h before it.
#include <powrprof.h>

namespace zonetrace::cpu::platform {

using win32::find_function;
using win32::narrowed;

/// Such as "SetThreadGroupAffinity failed with Windows error 87".
inline Error call_failed(const char* call) {
  const DWORD code = GetLastError();
  return {std::string(call) + " failed with Windows error " + std::to_string(code)};
}

inline ProcessorGroups active_groups() {
  ProcessorGroups groups;
  for (WORD group = 0; group < GetActiveProcessorGroupCount(); ++group) {
    groups.cover(group, static_cast<int>(GetActiveProcessorCount(group)));
  }
  return groups;
}

inline std::optional<std::string> power_of_own_group() {
  std::string bytes(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) * processor_power_size, '\0');
  const auto size = static_cast<ULONG>(bytes.size());
  if (CallNtPowerInformation(ProcessorInformation, nullptr, 0, bytes.data(), size) != 0) return std::nullopt;
  return bytes;
}

/// CallNtPowerInformation sees only the group of the thread that calls it.
inline std::optional<std::string> power_of_group(int group) {
  PROCESSOR_NUMBER here{};
  GetCurrentProcessorNumberEx(&here);
  if (here.Group == group) return power_of_own_group();
  return read_on_cpu(std::to_string(active_groups().first_of(group)), power_of_own_group);
}

}  // namespace zonetrace::cpu::platform
