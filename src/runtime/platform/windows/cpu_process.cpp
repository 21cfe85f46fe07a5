#include <array>

#include "runtime/cpu/activity/windows.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/platform/windows/cpu_calls.hpp"

// This needs windows.h before it.
#include <tlhelp32.h>

namespace zonetrace::cpu::platform {
namespace {

/// `get_times` is GetProcessTimes or GetThreadTimes.
template <class GetTimes>
std::optional<TaskTimes> times_of(GetTimes get_times, HANDLE task, DWORD id) {
  FILETIME created{}, exited{}, kernel{}, user{};
  if (!get_times(task, &created, &exited, &kernel, &user)) return std::nullopt;
  return TaskTimes{.id = id,
                   .started = win32::count_of(created),
                   .user = std::chrono::nanoseconds(win32::count_of(user) * 100),
                   .kernel = std::chrono::nanoseconds(win32::count_of(kernel) * 100)};
}

std::string image_name_of(HANDLE process) {
  std::array<wchar_t, 1024> path{};
  auto size = static_cast<DWORD>(path.size());
  if (!QueryFullProcessImageNameW(process, 0, path.data(), &size)) return "";
  const std::wstring_view whole(path.data(), size);
  return narrowed(whole.substr(whole.rfind(L'\\') + 1));
}

std::vector<TaskTimes> threads_of(DWORD pid) {
  const HANDLE raw = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  if (raw == INVALID_HANDLE_VALUE) return {};
  const win32::Handle snapshot(raw);
  std::vector<TaskTimes> threads;
  THREADENTRY32 entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Thread32First(raw, &entry); more; more = Thread32Next(raw, &entry)) {
    if (entry.th32OwnerProcessID != pid) continue;
    const win32::Handle thread(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ThreadID));
    auto times = thread ? times_of(GetThreadTimes, thread.get(), entry.th32ThreadID) : std::nullopt;
    if (!times) continue;
    times->name = win32::description_of(thread.get());
    threads.push_back(*std::move(times));
  }
  return threads;
}

class Win32ProcessReader final : public ProcessReader {
 public:
  Win32ProcessReader(win32::Handle process, DWORD pid)
      : process_(std::move(process)), pid_(pid), name_(image_name_of(process_.get())) {}

  std::chrono::nanoseconds tick() const override { return longest_clock_tick; }

  Result<ProcessTimes> read() override {
    if (WaitForSingleObject(process_.get(), 0) == WAIT_OBJECT_0) return process_is_gone(pid_);
    ProcessTimes times{.threads = threads_of(pid_)};
    auto process = times_of(GetProcessTimes, process_.get(), pid_);
    if (!process) return call_failed("GetProcessTimes");
    times.process = *std::move(process);
    times.process.name = name_;
    if (times.threads.empty()) times.gaps.push_back({"threads", "Windows lets this user open none of them"});
    return times;
  }

 private:
  win32::Handle process_;
  DWORD pid_;
  std::string name_;
};

}  // namespace

Result<std::unique_ptr<ProcessReader>> open_process(std::optional<std::int64_t> pid) {
  const auto id = static_cast<DWORD>(pid.value_or(GetCurrentProcessId()));
  win32::Handle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, id));
  if (!process) return process_is_gone(id);
  return {std::make_unique<Win32ProcessReader>(std::move(process), id)};
}

}  // namespace zonetrace::cpu::platform
