#include "trace/import/builder/event_sorter.hpp"

#include <algorithm>
#include "trace/import/builder/time_order.hpp"

namespace zonetrace::trace {

bool EventSorter::ascend(std::span<const Event> events) {
  return std::ranges::is_sorted(events, {}, &Event::ts);
}

void EventSorter::count_steps_back(std::span<Event> events) {
  for (Event& event : events) {
    if (event.ts < previous_ts_ && std::holds_alternative<event::Gap>(event.detail)) event.ts = previous_ts_;
    if (event.ts < std::exchange(previous_ts_, event.ts)) ++steps_back_;
  }
}

void EventSorter::add(std::span<Event> events, bool ascending) {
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

void EventSorter::release(std::span<const Event> events) {
  if (events.empty()) return;
  overtaken_ = overtaken_ || events.front().ts < released_ts_;
  released_ts_ = events.back().ts;
  if (!overtaken_) builder_.add(events);
}

void EventSorter::finish() {
  sort_by_time(held_);
  release(held_);
  held_ = {};
}

}  // namespace zonetrace::trace
