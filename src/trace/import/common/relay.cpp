#include "trace/import/common/relay.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <system_error>

namespace zonetrace::trace {
namespace {

class Relay {
 public:
  explicit Relay(std::size_t slots) : slots_(slots) {}

  void fill_all(const std::function<bool(std::size_t)>& fill) {
    const Ending ending{*this};
    while (await([this] { return !ended_ && filled_ - drained_ < slots_; }) && fill(filled_ % slots_)) {
      count(filled_);
    }
  }

  void drain_all(const std::function<void(std::size_t)>& drain) {
    const Ending ending{*this};
    while (await([this] { return drained_ < filled_; })) {
      drain(drained_ % slots_);
      count(drained_);
    }
  }

 private:
  /// However a stage stops, the other must not wait for it.
  struct Ending {
    Relay& relay;
    ~Ending() {
      const std::lock_guard lock(relay.mutex_);
      relay.ended_ = true;
      relay.changed_.notify_one();
    }
  };

  template <class Ready>
  bool await(const Ready& ready) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_ || ready(); });
    return ready();
  }

  void count(std::size_t& done) {
    std::unique_lock lock(mutex_);
    ++done;
    // Waking a thread is slow, so a stage that waits is woken once there is half a ring of work for it.
    const bool half_full = filled_ - drained_ == slots_ / 2;
    lock.unlock();
    if (half_full) changed_.notify_one();
  }

  const std::size_t slots_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t filled_ = 0;
  std::size_t drained_ = 0;
  bool ended_ = false;
};

}  // namespace

void run_relay(std::size_t workers, std::size_t slots, const std::function<bool(std::size_t)>& fill,
               const std::function<void(std::size_t)>& drain) {
  Relay relay(slots);
  std::future<void> filler;
  try {
    if (workers > 1) filler = std::async(std::launch::async, [&] { relay.fill_all(fill); });
  } catch (const std::system_error&) {
  }
  if (!filler.valid()) {
    while (fill(0)) drain(0);
    return;
  }
  relay.drain_all(drain);
  filler.get();
}

}  // namespace zonetrace::trace
