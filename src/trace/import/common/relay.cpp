#include "trace/import/common/relay.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <system_error>

namespace zonetrace::trace {
namespace {

struct Relay {
  const std::size_t slots;
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t filled = 0;
  std::size_t drained = 0;
  bool ended = false;

  /// Either stage: `done` is its count of slots.
  void run_stage(std::size_t& done, const auto& ready, const auto& work) {
    // However a stage stops, the other must not wait for it.
    struct Ending {
      Relay& relay;
      ~Ending() {
        const std::lock_guard lock(relay.mutex);
        relay.ended = true;
        relay.changed.notify_one();
      }
    };
    const Ending ending{*this};
    for (;;) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return ended || ready(); });
      if (!ready()) return;
      lock.unlock();
      if (!work(done % slots)) return;
      lock.lock();
      ++done;
      // Waking a thread is slow, so a stage that waits is woken once there is half a ring of work for it.
      const bool half_full = filled - drained == slots / 2;
      lock.unlock();
      if (half_full) changed.notify_one();
    }
  }
};

}  // namespace

void run_relay(std::size_t workers, std::size_t slots, const std::function<bool(std::size_t)>& fill,
               const std::function<void(std::size_t)>& drain) {
  Relay relay{slots};
  const auto has_room = [&] { return !relay.ended && relay.filled - relay.drained < slots; };
  const auto has_work = [&] { return relay.drained < relay.filled; };
  std::future<void> filler;
  try {
    if (workers > 1)
      filler = std::async(std::launch::async, [&] { relay.run_stage(relay.filled, has_room, fill); });
  } catch (const std::system_error&) {
  }
  if (!filler.valid()) {
    while (fill(0)) drain(0);
    return;
  }
  relay.run_stage(relay.drained, has_work, [&](std::size_t slot) {
    drain(slot);
    return true;
  });
  filler.get();
}

}  // namespace zonetrace::trace
