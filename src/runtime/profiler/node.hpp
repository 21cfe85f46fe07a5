#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/profile/measures.hpp"
#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {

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

/// Sixteen buckets for each power of two. A double's top bits are just that, and cost three instructions.
struct Histogram {
  /// About half an hour at 2.5 GHz. Longer calls share the last bucket.
  static constexpr Ticks longest = (Ticks{1} << 42) - 2;

  /// For a duration up to `longest`.
  static std::size_t index_of(Ticks duration) {
    const auto real = static_cast<double>(static_cast<std::int64_t>(duration) + 1);
    return static_cast<std::size_t>((std::bit_cast<std::uint64_t>(real) >> 48) - first_bucket);
  }
  static Ticks middle_of(std::size_t index) {
    return static_cast<Ticks>(std::bit_cast<double>(((index + first_bucket) * 2 + 1) << 47)) - 1;
  }

  std::array<Shared<std::uint64_t>, 42 * 16> calls;

 private:
  static constexpr std::uint64_t first_bucket = std::uint64_t{1023} << 4;
};

/// What a path needs only if it opts in to ZoneDetail::why.
struct WhyRecord {
  static constexpr std::int64_t unknown = -1;
  std::array<Shared<std::int64_t>, profiles::Usage::field_count> sums;
  /// Set while an open call is being measured.
  std::optional<profiles::Usage> at_start;

  void add_until(const profiles::Usage& now) {
    for (std::size_t field = profiles::Usage::wall; field < sums.size(); ++field) {
      const std::optional<std::int64_t>& before = at_start->values[field];
      if (before && now.values[field] && sums[field].get() != unknown) {
        sums[field].add(std::max<std::int64_t>(*now.values[field] - *before, 0));
      } else {
        sums[field].set(unknown);
      }
    }
  }

  /// Empty until a call has ended.
  std::optional<profiles::Usage> usage() const {
    if (sums[profiles::Usage::calls].get() == 0) return std::nullopt;
    profiles::Usage known;
    for (std::size_t field = 0; field < sums.size(); ++field) {
      if (const std::int64_t sum = sums[field].get(); sum != unknown) known.values[field] = sum;
    }
    return known;
  }
};

/// What a path needs only if it opts in to ZoneDetail::counters. Its numbers are a profiles::Count's.
struct CounterRecord {
  static constexpr std::size_t most = 8;
  struct Reading {
    std::int64_t value, counted, wanted;
  };
  using Readings = std::array<std::optional<Reading>, most>;
  struct Sum {
    Shared<std::int64_t> value, counted, wanted;
    /// A part of it could not be read.
    Shared<bool> spoilt;
  };

  /// Of the sums. They never change.
  std::vector<std::string> names;
  std::array<Sum, most> sums;
  Shared<std::int64_t> calls;
  /// Set while an open call is being measured.
  std::optional<Readings> at_start;

  /// None until a call has ended.
  std::vector<profiles::Count> counts() const {
    std::vector<profiles::Count> known;
    const std::int64_t ended = calls.get();
    for (std::size_t i = 0; ended > 0 && i < names.size(); ++i) {
      const Sum& sum = sums[i];
      if (!sum.spoilt.get())
        known.push_back({names[i], ended, sum.value.get(), sum.counted.get(), sum.wanted.get()});
    }
    return known;
  }
};

/// A node's WhyRecord or CounterRecord if that is measuring the open call; else null.
template <class Record>
inline Record* measuring(const Published<Record*>& record) {
  return record.get() != nullptr && record.get()->at_start ? record.get() : nullptr;
}

/// One path of one ThreadState. Recursion makes new paths, so a node is open at most once, and the chain
/// of parents is the stack.
struct alignas(64) Node {
  /// Values of `start` that are no times.
  static constexpr Ticks stopped = 0;
  static constexpr Ticks untimed = 1;
  /// Longer than any call.
  static constexpr Ticks never = Ticks{1} << 63;

  // An ordinary zone touches only this first cache line.
  std::uint64_t key = 0;
  Node* parent = nullptr;
  Shared<std::uint64_t> calls;
  Shared<Ticks> start;
  Published<Ticks> total;
  /// The durations that are no new extreme and fit the histogram, so that one comparison finds the others.
  Ticks usual_from = never;
  Ticks usual_range = 0;
  /// Its end has more to do than an ordinary zone's.
  bool needs_slow_path = false;
  bool has_histogram = false;
  bool is_overflow = false;
  /// Spreads its children over the PathTable.
  std::uint32_t salt = 0;

  std::unique_ptr<Histogram> histogram;
  Shared<Ticks> shortest{never};
  Shared<Ticks> longest;
  std::string name;
  std::uint32_t level = 0;
  /// The node that was made before this one, and how many were.
  Node* older = nullptr;
  std::uint32_t index = 0;
  Node* overflow_child = nullptr;
  Published<WhyRecord*> why;
  Published<CounterRecord*> counters;

  // Of the open call.
  /// Zones open within it that have no node. Their leaves must not close this one.
  std::uint64_t unrecorded = 0;
  /// Its time before the ThreadState was last switched out.
  Ticks earlier = 0;
  /// When it began, if the timeline is to have it.
  Shared<Ticks> entered_at;
  const os::MarkerOutput* marked_on = nullptr;

  // Under the ThreadState's mutex.
  std::int64_t samples = 0;
  /// Nanoseconds that those stand for.
  std::int64_t sampled_time = 0;
  /// Nanoseconds for which the sampler found it open and untimed.
  std::int64_t estimate = 0;

  ~Node() { free_records(); }

  void free_records() {
    delete why.get();
    why.set(nullptr);
    delete counters.get();
    counters.set(nullptr);
  }

  bool is_usual(Ticks duration) const { return duration - usual_from <= usual_range; }

  void note_usual_call(Ticks duration) {
    if (has_histogram) [[likely]] {
      histogram->calls[Histogram::index_of(duration)].add(1);
    }
  }

  void note_any_call(Ticks duration) {
    shortest.set(std::min(shortest.get(), duration));
    longest.set(std::max(longest.get(), duration));
    if (shortest.get() <= Histogram::longest) {
      usual_from = shortest.get();
      usual_range = std::min(longest.get(), Histogram::longest) - usual_from;
    }
    note_usual_call(std::min(duration, Histogram::longest));
  }

  void forget_calls() {
    shortest.set(usual_from = never);
    longest.set(usual_range = 0);
  }

  /// `start` is cleared first, so that a report never counts this time both as open and in the total.
  void stop_clock(Ticks duration) {
    start.set(stopped);
    total.add(duration);
  }
};

}  // namespace zonetrace::zones
