#include <algorithm>
#include <utility>

#include "runtime/platform/windows/win32.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

/// CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, from Windows 10 1803 on. Other waits last 15.6 ms or more.
constexpr DWORD high_resolution_timer = 2;

}  // namespace

struct Worker::State {
  const char* name = nullptr;
  std::function<void(Worker&)> body;
  HANDLE stop = CreateEventW(nullptr, TRUE, FALSE, nullptr);
  HANDLE woken = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, high_resolution_timer, TIMER_ALL_ACCESS);
  HANDLE thread = nullptr;

  /// False if `stop` is set.
  bool wait_for(HANDLE event) const {
    const HANDLE either[] = {stop, event};
    return WaitForMultipleObjects(2, either, FALSE, INFINITE) == WAIT_OBJECT_0 + 1;
  }
};

Worker::Worker() : state_(std::make_unique<State>()) {}

Result<std::unique_ptr<Worker>> Worker::start(const char* name, std::function<void(Worker&)> body) {
  std::unique_ptr<Worker> worker(new Worker);
  State& state = *worker->state_;
  state.name = name;
  state.body = std::move(body);
  if (state.timer == nullptr) state.timer = CreateWaitableTimerExW(nullptr, nullptr, 0, TIMER_ALL_ACCESS);
  const auto run = [](void* argument) -> DWORD {
    Worker& self = *static_cast<Worker*>(argument);
    name_this_thread(self.state_->name);
    self.state_->body(self);
    return 0;
  };
  if (state.stop != nullptr && state.woken != nullptr && state.timer != nullptr) {
    state.thread = CreateThread(nullptr, 0, run, worker.get(), 0, nullptr);
  }
  if (state.thread == nullptr)
    return Error{"cannot start a thread: Windows error " + std::to_string(GetLastError())};
  return worker;
}

Worker::~Worker() {
  if (state_->thread != nullptr) {
    SetEvent(state_->stop);
    WaitForSingleObject(state_->thread, INFINITE);
  }
  for (HANDLE handle : {state_->thread, state_->timer, state_->woken, state_->stop}) {
    if (handle != nullptr) CloseHandle(handle);
  }
}

bool Worker::sleep_until(Clock::time_point time) {
  const auto left = std::chrono::duration_cast<std::chrono::nanoseconds>(time - Clock::now());
  // A negative time counts from now, in units of 100 ns.
  LARGE_INTEGER due;
  due.QuadPart = -std::max<std::int64_t>(left.count() / 100, 1);
  return SetWaitableTimer(state_->timer, &due, 0, nullptr, nullptr, FALSE) != 0 &&
         state_->wait_for(state_->timer);
}

bool Worker::sleep_until_woken() { return state_->wait_for(state_->woken); }

void Worker::wake() { SetEvent(state_->woken); }

}  // namespace zonetrace::zones::os
