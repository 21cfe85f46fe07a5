#include <cstring>

#include "runtime/platform/windows/win32.hpp"
#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

std::int64_t thread_id() { return GetCurrentThreadId(); }

std::string thread_name() { return win32::description_of(GetCurrentThread()); }

void name_this_thread(const char* name) {
  if (auto* const set = win32::find_function<HRESULT WINAPI(HANDLE, const wchar_t*)>(
          L"kernelbase.dll", "SetThreadDescription")) {
    set(GetCurrentThread(), std::wstring(name, name + std::strlen(name)).c_str());
  }
}

// Windows charges a thread in whole clock interrupts, and does not tell why it was off the CPU.
profiles::Usage thread_usage() {
  FILETIME created{}, ended{}, in_kernel{}, in_user{};
  GetThreadTimes(GetCurrentThread(), &created, &ended, &in_kernel, &in_user);
  profiles::Usage usage;
  usage.values[profiles::Usage::on_cpu] = 100 * (win32::count_of(in_kernel) + win32::count_of(in_user));
  usage.values[profiles::Usage::wall] = steady_now();
  return usage;
}

std::optional<profiles::CpuWait> cpu_wait(std::int64_t /*thread_id*/) { return std::nullopt; }

std::optional<std::int64_t> process_cpu_time() { return std::nullopt; }

}  // namespace zonetrace::zones::os
