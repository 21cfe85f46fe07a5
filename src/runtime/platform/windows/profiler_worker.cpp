#include <algorithm>
#include <utility>

#include "runtime/cpu/steady_now.hpp"
#include "runtime/platform/windows/win32.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

/// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, from Windows 10 1803 on. Other waits last 15.6 ms or more.
constexpr DWORD high_resolution_timer = 2;

struct WindowsWorker final : Worker {
  const char* name = nullptr;
  std::function<void(Worker&)> body;
  win32::Handle stop{CreateEventW(nullptr, TRUE, FALSE, nullptr)};
  win32::Handle woken{CreateEventW(nullptr, FALSE, FALSE, nullptr)};
  win32::Handle timer{CreateWaitableTimerExW(nullptr, nullptr, high_resolution_timer, TIMER_ALL_ACCESS)};
  win32::Handle thread;

  ~WindowsWorker() override {
    if (!thread) return;
    SetEvent(stop.get());
    WaitForSingleObject(thread.get(), INFINITE);
  }

  /// False if `stop` is set.
  bool wait_for(const win32::Handle& event) const {
    const HANDLE either[] = {stop.get(), event.get()};
    return WaitForMultipleObjects(2, either, FALSE, INFINITE) == WAIT_OBJECT_0 + 1;
  }

  bool sleep_until(std::int64_t steady_time) override {
    // A negative time counts from now, in units of 100 ns.
    LARGE_INTEGER due;
    due.QuadPart = -std::max<std::int64_t>((steady_time - steady_now()) / 100, 1);
    return SetWaitableTimer(timer.get(), &due, 0, nullptr, nullptr, FALSE) != 0 && wait_for(timer);
  }

  bool sleep_until_woken() override { return wait_for(woken); }
  void wake() override { SetEvent(woken.get()); }
};

}  // namespace

Result<std::unique_ptr<Worker>> start_worker(const char* name, std::function<void(Worker&)> body) {
  auto worker = std::make_unique<WindowsWorker>();
  worker->name = name;
  worker->body = std::move(body);
  if (!worker->timer) worker->timer.reset(CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS));
  const auto run = [](void* argument) -> DWORD {
    WindowsWorker& self = *static_cast<WindowsWorker*>(argument);
    name_this_thread(self.name);
    self.body(self);
    return 0;
  };
  if (worker->stop && worker->woken && worker->timer)
    worker->thread.reset(CreateThread(nullptr, 0, run, worker.get(), 0, nullptr));
  if (!worker->thread) return Error{"cannot start a thread: Windows error " + std::to_string(GetLastError())};
  return std::unique_ptr<Worker>(std::move(worker));
}

}  // namespace zonetrace::zones::os
