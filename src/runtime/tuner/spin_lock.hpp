#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace zonetrace::tuning {

/// A lock for work of some tens of nanoseconds. It takes one atomic instruction where std::mutex takes two.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(true, std::memory_order_acquire)) wait();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait() {
    for (unsigned tries = 0;
         held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire); ++tries) {
      // A holder of lower priority on this CPU runs only if the waiter really sleeps.
      if (tries > 1100) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      } else if (tries > 1000) {
        std::this_thread::yield();
      }
    }
  }

  std::atomic<bool> held_ = false;
};

}  // namespace zonetrace::tuning
