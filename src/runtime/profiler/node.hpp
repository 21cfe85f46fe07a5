#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "runtime/profile/log_buckets.hpp"
#include "runtime/profile/measures.hpp"
#include "runtime/profiler/clock.hpp"
#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace::zones {

namespace os {
class MarkerOutput;
}

/// A value that one thread writes and any thread reads. It costs what a plain variable does.
template <class T, std::memory_order store_order = std::memory_order_relaxed>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : value_(value) {}

  /// For the writer, or where nothing else depends on the value.
  T get() const { return value_.load(std::memory_order_relaxed); }
  T acquire() const { return value_.load(std::memory_order_acquire); }
  void set(T value) { value_.store(value, store_order); }
  void add(T more) { set(get() + more); }

 private:
  std::atomic<T> value_{};
};

/// Whoever acquires it also sees what its writer did before.
template <class T>
using Published = Shared<T, std::memory_order_release>;

struct Histogram {
  using Buckets = profiles::LogBuckets<4>;
  /// About half an hour at 2.5 GHz.
  static constexpr Ticks longest = (Ticks{1} << 42) - 1;
  static constexpr unsigned index_of(Ticks duration) {
    return Buckets::index_of(std::min(duration, longest));
  }

  std::array<Shared<std::uint64_t>, Buckets::index_of(longest) + 1> calls;
};

/// What a path needs only if it opts in to ZoneDetail::why.
struct WhyRecord {
  static constexpr std::int64_t unknown = -1;
  std::array<Shared<std::int64_t>, profiles::Usage::field_count> sums;
  /// Set while an open call is being measured.
  std::optional<profiles::Usage> at_start;
};

/// One path of one lane. Recursion makes new paths, so a node is open at most once, and the chain
/// of parents is the stack.
struct alignas(64) Node {
  /// Values of `start` that are no times.
  static constexpr Ticks stopped = 0;
  static constexpr Ticks untimed = 1;

  // An ordinary zone touches only this first cache line.
  std::uint64_t key = 0;
  Node* parent = nullptr;
  Shared<std::uint64_t> calls;
  Shared<Ticks> start;
  Published<Ticks> total;
  Shared<Ticks> shortest{std::numeric_limits<Ticks>::max()};
  Shared<Ticks> longest;
  /// Its end has more to do than an ordinary zone's.
  bool needs_care = false;
  bool has_histogram = false;
  bool is_overflow = false;
  /// Spreads its children over the PathTable.
  std::uint32_t salt = 0;

  std::unique_ptr<Histogram> histogram;
  std::string name;
  std::uint32_t level = 0;
  /// The node that was made before this one, and how many were.
  Node* older = nullptr;
  std::uint32_t index = 0;
  Node* overflow_child = nullptr;
  Published<WhyRecord*> why;

  // Of the open call.
  /// Zones open within it that have no node. Their leaves must not close this one.
  std::uint64_t unrecorded = 0;
  /// Its time before the lane was last switched out.
  Ticks earlier = 0;
  /// When it began, if the timeline is to have it.
  Shared<Ticks> entered_at;
  const os::MarkerOutput* marked_on = nullptr;

  // Under the lane's mutex.
  std::int64_t samples = 0;
  /// Nanoseconds for which the sampler found it open and untimed.
  std::int64_t estimate = 0;

  ~Node() { delete why.get(); }

  /// Notes how long one whole call took.
  ZT_DETAIL_INLINE void note_call(Ticks duration, std::size_t bucket) {
    if (duration < shortest.get()) [[unlikely]] {
      shortest.set(duration);
    }
    if (duration > longest.get()) [[unlikely]] {
      longest.set(duration);
    }
    if (has_histogram) [[likely]] {
      histogram->calls[bucket].add(1);
    }
  }

  /// `start` is cleared first, so that a report never counts this time both as open and in the total.
  void stop_clock(Ticks duration) {
    start.set(stopped);
    total.add(duration);
  }
};

}  // namespace zonetrace::zones
