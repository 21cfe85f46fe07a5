#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// What the CPU code, the counters and the profiler all need of Windows.
namespace zonetrace::win32 {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// A function that older headers, or older versions of Windows, lack. Null then.
template <class Function>
Function* find_function(const wchar_t* library, const char* name) {
  const HMODULE module = GetModuleHandleW(library);
  if (module == nullptr) return nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(module, name)));
}

inline std::string narrowed(std::wstring_view text) {
  // One UTF-16 unit takes at most three bytes.
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

/// Threads have had names since Windows 10 1607.
inline std::string description_of(HANDLE thread) {
  const auto get =
      find_function<HRESULT WINAPI(HANDLE, wchar_t**)>(L"kernelbase.dll", "GetThreadDescription");
  wchar_t* wide = nullptr;
  if (get == nullptr || FAILED(get(thread, &wide))) return "";
  std::string name = narrowed(wide);
  LocalFree(wide);
  return name;
}

/// In units of 100 ns.
inline std::uint64_t count_of(FILETIME time) {
  return std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime;
}

}  // namespace zonetrace::win32
