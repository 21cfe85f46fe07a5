#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <optional>
#include <string>
#include <string_view>

#include "runtime/cpu/detect/windows_records.hpp"

namespace zonetrace::cpu::platform {

/// A function that older headers, or older versions of Windows, lack. Null then.
template <class Function>
Function* find_function(const wchar_t* library, const char* name) {
  const HMODULE module = GetModuleHandleW(library);
  if (module == nullptr) return nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(module, name)));
}

std::string narrowed(std::wstring_view text);

/// Such as "SetThreadGroupAffinity failed with Windows error 87".
Error call_failed(const char* call);

ProcessorGroups active_groups();

/// CallNtPowerInformation sees only the group of the thread that calls it.
std::optional<std::string> power_of_group(int group);

}  // namespace zonetrace::cpu::platform
