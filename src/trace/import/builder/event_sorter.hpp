#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "trace/import/builder/builder.hpp"

namespace zonetrace::trace {

/// Puts events from file order into time order on their way to the builder; ties keep file order.
/// It holds back only the last few, which is enough for the skew between CPUs' clocks.
class EventSorter {
 public:
  static constexpr std::size_t hold_few = 256;
  static constexpr std::size_t hold_all = std::numeric_limits<std::size_t>::max();

  EventSorter(Builder& builder, std::size_t held) : builder_(builder), most_held_(held) {}

  /// For the thread that made the events, and has them in its cache.
  static bool ascend(std::span<const Event> events);
  /// Gives each gap the time of the event before it. `ascending` only saves time, if ascend() said so.
  void add(std::span<Event> events, bool ascending = false);
  void finish();

  /// An event came later than could be made good. The model is useless; read again with `hold_all`.
  bool overtaken() const { return overtaken_; }
  /// Events that are earlier than the one before them in the file.
  std::int64_t steps_back() const { return steps_back_; }

 private:
  void count_steps_back(std::span<Event> events);
  void release(std::span<const Event> events);

  Builder& builder_;
  const std::size_t most_held_;
  std::vector<Event> held_;
  Timestamp previous_ts_ = 0;
  Timestamp released_ts_ = 0;
  std::int64_t steps_back_ = 0;
  bool overtaken_ = false;
};

}  // namespace zonetrace::trace
