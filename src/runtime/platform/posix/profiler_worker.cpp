#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <utility>

#include "runtime/profiler/system.hpp"

namespace zonetrace::zones::os {

struct Worker::State {
  const char* name = nullptr;
  std::function<void(Worker&)> body;
  pthread_t thread{};
  bool started = false;
  std::mutex mutex;
  std::condition_variable changed;
  bool stopping = false;
  bool woken = false;
};

Worker::Worker() : state_(std::make_unique<State>()) {}

Result<std::unique_ptr<Worker>> Worker::start(const char* name, std::function<void(Worker&)> body) {
  std::unique_ptr<Worker> worker(new Worker);
  worker->state_->name = name;
  worker->state_->body = std::move(body);
  const auto run = [](void* argument) -> void* {
    Worker& self = *static_cast<Worker*>(argument);
    name_this_thread(self.state_->name);
    self.state_->body(self);
    return nullptr;
  };

  // The program's signals are for its own threads.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int failure = pthread_create(&worker->state_->thread, nullptr, run, worker.get());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (failure != 0) return Error{"cannot start a thread: " + std::generic_category().message(failure)};
  worker->state_->started = true;
  return worker;
}

Worker::~Worker() {
  if (!state_->started) return;
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopping = true;
  }
  state_->changed.notify_one();
  pthread_join(state_->thread, nullptr);
}

bool Worker::sleep_until(Clock::time_point time) {
  std::unique_lock lock(state_->mutex);
  return !state_->changed.wait_until(lock, time, [&] { return state_->stopping; });
}

bool Worker::sleep_until_woken() {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait(lock, [&] { return state_->stopping || state_->woken; });
  state_->woken = false;
  return !state_->stopping;
}

void Worker::wake() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->woken = true;
  }
  state_->changed.notify_one();
}

}  // namespace zonetrace::zones::os
