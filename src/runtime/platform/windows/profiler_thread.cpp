#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <cstring>

#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

/// Threads have had names since Windows 10 1607.
template <class Function>
Function* kernel_function(const char* name) {
  return reinterpret_cast<Function*>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernel32"), name)));
}

std::int64_t nanoseconds_in(const FILETIME& time) {
  return (std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) * 100;
}

}  // namespace

std::int64_t thread_id() { return GetCurrentThreadId(); }

std::string thread_name() {
  auto* const get = kernel_function<HRESULT WINAPI(HANDLE, wchar_t**)>("GetThreadDescription");
  wchar_t* wide = nullptr;
  if (get == nullptr || FAILED(get(GetCurrentThread(), &wide))) return {};
  char name[1024] = {};
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, name, sizeof name - 1, nullptr, nullptr);
  LocalFree(wide);
  return name;
}

void name_this_thread(const char* name) {
  if (auto* const set = kernel_function<HRESULT WINAPI(HANDLE, const wchar_t*)>("SetThreadDescription")) {
    set(GetCurrentThread(), std::wstring(name, name + std::strlen(name)).c_str());
  }
}

// Windows charges a thread in whole clock interrupts, and does not tell why it was off the CPU.
profiles::Usage thread_usage() {
  FILETIME created{}, ended{}, in_kernel{}, in_user{};
  GetThreadTimes(GetCurrentThread(), &created, &ended, &in_kernel, &in_user);
  profiles::Usage usage;
  usage.values[profiles::Usage::on_cpu] = nanoseconds_in(in_kernel) + nanoseconds_in(in_user);
  usage.values[profiles::Usage::wall] = steady_now();
  return usage;
}

}  // namespace zonetrace::zones::os
