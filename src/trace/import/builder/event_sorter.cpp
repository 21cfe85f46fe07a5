#include "trace/import/builder/event_sorter.hpp"

#include <algorithm>

namespace zonetrace::trace {
namespace {

constexpr auto is_earlier = [](const Event& a, const Event& b) { return a.ts < b.ts; };

}  // namespace

bool EventSorter::ascend(std::span<const Event> events) {
  return std::is_sorted(events.begin(), events.end(), is_earlier);
}

void EventSorter::count_steps_back(std::span<Event> events) {
  Timestamp previous = previous_ts_;
  for (Event& event : events) {
    if (event.ts >= previous) [[likely]] {
      previous = event.ts;
    } else if (std::holds_alternative<event::Gap>(event.detail)) {
      event.ts = previous;
    } else {
      previous = event.ts;
      ++steps_back_;
    }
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
  if (!in_order) sort_held();
  const std::size_t surplus = held_.size() - std::min(held_.size(), most_held_);
  release(std::span(held_).first(surplus));
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(surplus));
}

// Nearly every event is in place already, so the few others are moved back one by one, within a budget.
void EventSorter::sort_held() {
  auto budget = static_cast<std::ptrdiff_t>(held_.size()) * 4;
  for (auto at = std::is_sorted_until(held_.begin(), held_.end(), is_earlier); at != held_.end();
       at = std::is_sorted_until(at, held_.end(), is_earlier)) {
    const auto place = std::upper_bound(held_.begin(), at, *at, is_earlier);
    budget -= at - place;
    if (budget < 0) return std::stable_sort(held_.begin(), held_.end(), is_earlier);
    std::rotate(place, at, at + 1);
  }
}

void EventSorter::release(std::span<const Event> events) {
  if (events.empty()) return;
  overtaken_ = overtaken_ || events.front().ts < released_ts_;
  released_ts_ = events.back().ts;
  if (!overtaken_) builder_.add(events);
}

void EventSorter::finish() {
  sort_held();
  release(held_);
  held_ = {};
}

}  // namespace zonetrace::trace
