#include "runtime/counters/platform.hpp"
#include "runtime/platform/windows/win32.hpp"

// This needs windows.h before it.
#include <psapi.h>

namespace zonetrace::counters::platform {
namespace {

HANDLE open_counted_process(std::int64_t pid) {
  return OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE,
                     pid != 0 ? static_cast<DWORD>(pid) : GetCurrentProcessId());
}

class WindowsUsage final : public UsageReader {
 public:
  explicit WindowsUsage(const Options& options)
      : is_thread_(options.scope == Scope::thread),
        handle_(is_thread_ ? OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentThreadId())
                           : open_counted_process(options.pid)),
        first_(WindowsUsage::read()) {}

  Lack lack_of(UsageCounts::Field field) const override {
    if (handle_ == nullptr) return {"Windows denies access to the process", "run as administrator"};
    if (first_.values[field]) return {};
    if (field == UsageCounts::cycles) return {"this system keeps no cycle times, as under Wine"};
    return {is_thread_ ? "Windows does not give it for one thread"
                       : "Windows does not give it for a process"};
  }

  std::string note() const override {
    return is_thread_ ? "" : "Windows leaves out child processes, and counts time in ticks of up to 16 ms";
  }

  UsageCounts read() override {
    UsageCounts counts;
    FILETIME created, ended, kernel, user;
    if ((is_thread_ ? GetThreadTimes : GetProcessTimes)(handle_.get(), &created, &ended, &kernel, &user) !=
        0) {
      counts.values[UsageCounts::time] = 100 * (win32::count_of(kernel) + win32::count_of(user));
    }
    if (ULONG64 cycles = 0;
        (is_thread_ ? QueryThreadCycleTime : QueryProcessCycleTime)(handle_.get(), &cycles) != 0)
      counts.values[UsageCounts::cycles] = cycles;
    // A process that has been loaded has had faults, so 0 is a system that does not count them.
    PROCESS_MEMORY_COUNTERS memory{};
    if (!is_thread_ && K32GetProcessMemoryInfo(handle_.get(), &memory, sizeof memory) != 0 &&
        memory.PageFaultCount > 0)
      counts.values[UsageCounts::page_faults] = memory.PageFaultCount;
    return counts;
  }

 private:
  bool is_thread_;
  win32::Handle handle_;
  UsageCounts first_;
};

}  // namespace

Kernel* live_kernel() { return nullptr; }

std::unique_ptr<UsageReader> open_usage(const Options& options) {
  return std::make_unique<WindowsUsage>(options);
}

bool process_exists(std::int64_t pid) {
  const win32::Handle process(open_counted_process(pid));
  if (process == nullptr) return GetLastError() == ERROR_ACCESS_DENIED;
  DWORD status = STILL_ACTIVE;
  GetExitCodeProcess(process.get(), &status);
  return status == STILL_ACTIVE;
}

}  // namespace zonetrace::counters::platform
