#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/builder/time_order.hpp"

namespace zonetrace::trace {

/// Puts events from file order into time order on their way to the builder; ties keep file order.
/// It holds back only the last few, which is enough for the skew between CPUs' clocks.
class EventSorter {
 public:
  static constexpr std::size_t hold_few = 256;
  static constexpr std::size_t hold_all = std::numeric_limits<std::size_t>::max();

  EventSorter(Builder& builder, std::size_t held) : builder_(builder), most_held_(held) {}

  /// For the thread that made the events, and has them in its cache.
  static bool ascend(std::span<const Event> events) { return std::ranges::is_sorted(events, {}, &Event::ts); }

  /// Gives each gap the time of the event before it. `ascending` only saves time, if ascend() said so.
  void add(std::span<Event> events, bool ascending = false) {
    if (overtaken_ || events.empty()) return;
    const std::int64_t steps_before = steps_back_;
    if (!ascending || events.front().ts < previous_ts_) count_steps_back(events);
    previous_ts_ = events.back().ts;

    const bool in_order =
        steps_back_ == steps_before && (held_.empty() || held_.back().ts <= events.front().ts);
    if (in_order && events.size() >= most_held_) {
      release(held_);
      release(events.first(events.size() - most_held_));
      held_.assign(events.end() - static_cast<std::ptrdiff_t>(most_held_), events.end());
      return;
    }
    held_.insert(held_.end(), events.begin(), events.end());
    if (most_held_ == hold_all) return;
    if (!in_order) sort_by_time(held_);
    const std::size_t surplus = held_.size() - std::min(held_.size(), most_held_);
    release(std::span(held_).first(surplus));
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(surplus));
  }

  void finish() {
    sort_by_time(held_);
    release(held_);
    held_ = {};
  }

  /// An event came later than could be made good. The model is useless; read again with `hold_all`.
  bool overtaken() const { return overtaken_; }
  /// Events that are earlier than the one before them in the file.
  std::int64_t steps_back() const { return steps_back_; }

 private:
  void count_steps_back(std::span<Event> events) {
    for (Event& event : events) {
      if (event.ts < previous_ts_ && std::holds_alternative<event::Gap>(event.detail))
        event.ts = previous_ts_;
      if (event.ts < std::exchange(previous_ts_, event.ts)) ++steps_back_;
    }
  }

  void release(std::span<const Event> events) {
    if (events.empty()) return;
    overtaken_ = overtaken_ || events.front().ts < released_ts_;
    released_ts_ = events.back().ts;
    if (!overtaken_) builder_.add(events);
  }

  Builder& builder_;
  const std::size_t most_held_;
  std::vector<Event> held_;
  Timestamp previous_ts_ = 0;
  Timestamp released_ts_ = 0;
  std::int64_t steps_back_ = 0;
  bool overtaken_ = false;
};

}  // namespace zonetrace::trace
