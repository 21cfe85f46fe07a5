#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/profiler/node.hpp"

namespace zonetrace::zones {

/// The newest finished zones of a ThreadState. One thread writes, and never waits for those that read.
class Ring {
 public:
  struct Entry {
    const Node* node;
    Ticks start, end;
  };

  /// One slot more, because a reader cannot trust the one that may be half written.
  explicit Ring(std::size_t capacity) : slots_(capacity + 1) {}

  std::size_t capacity() const { return slots_.size() - 1; }

  void push(const Entry& entry) {
    Slot& slot = slots_[next_];
    slot.node.set(entry.node);
    slot.start.set(entry.start);
    slot.end.set(entry.end);
    next_ = next_ == capacity() ? 0 : next_ + 1;
    pushed_.add(1);
  }

  /// Oldest first.
  std::vector<Entry> entries() const {
    const std::uint64_t end = pushed_.acquire();
    std::vector<Entry> found;
    found.reserve(static_cast<std::size_t>(end - first_of(end)));
    // Newest first, and only as far as the writer has not come round again.
    for (std::uint64_t number = end; number > 0; --number) {
      const Slot& slot = slots_[static_cast<std::size_t>((number - 1) % slots_.size())];
      const Entry entry{slot.node.acquire(), slot.start.acquire(), slot.end.acquire()};
      if (number <= first_of(pushed_.acquire())) break;
      found.push_back(entry);
    }
    std::reverse(found.begin(), found.end());
    return found;
  }

  /// No reader may be at work.
  void clear() {
    next_ = 0;
    pushed_.set(0);
  }

 private:
  struct Slot {
    Published<const Node*> node;
    Published<Ticks> start, end;
  };

  std::uint64_t first_of(std::uint64_t pushed) const {
    return pushed - std::min<std::uint64_t>(pushed, capacity());
  }

  std::vector<Slot> slots_;
  std::size_t next_ = 0;
  Published<std::uint64_t> pushed_;
};

}  // namespace zonetrace::zones
