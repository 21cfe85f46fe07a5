#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {
namespace {

struct PosixWorker final : Worker {
  const char* name = nullptr;
  std::function<void(Worker&)> body;
  pthread_t thread{};
  bool started = false;
  std::mutex mutex;
  std::condition_variable changed;
  bool stopping = false;
  bool woken = false;

  ~PosixWorker() override {
    raise_flag(stopping);
    if (started) pthread_join(thread, nullptr);
  }

  void raise_flag(bool& flag) {
    {
      const std::lock_guard lock(mutex);
      flag = true;
    }
    changed.notify_one();
  }

  bool sleep_until(std::int64_t steady_time) override {
    const std::chrono::steady_clock::time_point end{std::chrono::nanoseconds(steady_time)};
    std::unique_lock lock(mutex);
    return !changed.wait_until(lock, end, [&] { return stopping; });
  }

  bool sleep_until_woken() override {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return stopping || woken; });
    woken = false;
    return !stopping;
  }

  void wake() override { raise_flag(woken); }
};

}  // namespace

Result<std::unique_ptr<Worker>> start_worker(const char* name, std::function<void(Worker&)> body) {
  auto worker = std::make_unique<PosixWorker>();
  worker->name = name;
  worker->body = std::move(body);
  const auto run = [](void* argument) -> void* {
    PosixWorker& self = *static_cast<PosixWorker*>(argument);
    name_this_thread(self.name);
    self.body(self);
    return nullptr;
  };

  // The program's signals are for its own threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int failure = pthread_create(&worker->thread, nullptr, run, worker.get());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure != 0) return Error{"cannot start a thread: " + std::generic_category().message(failure)};
  worker->started = true;
  return std::unique_ptr<Worker>(std::move(worker));
}

}  // namespace zonetrace::zones::os
