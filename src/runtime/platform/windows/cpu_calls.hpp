#pragma once

#include <optional>
#include <string>

#include "runtime/cpu/detect/windows_records.hpp"
#include "runtime/platform/windows/win32.hpp"

namespace zonetrace::cpu::platform {

using win32::find_function;
using win32::narrowed;

/// Such as "SetThreadGroupAffinity failed with Windows error 87".
Error call_failed(const char* call);

ProcessorGroups active_groups();

/// CallNtPowerInformation sees only the group of the thread that calls it.
std::optional<std::string> power_of_group(int group);

}  // namespace zonetrace::cpu::platform
