#include "trace/import/chrome/event_order.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace zonetrace::trace::chrome {
namespace {

using Events = ColumnArray<AppEvent>;
using app::Phase;

struct Keyed {
  std::int64_t key;
  RowId row;

  bool operator<(const Keyed& other) const { return key < other.key; }
};

std::uint64_t thread_key(const AppEvent& event) {
  return std::uint64_t{static_cast<std::uint32_t>(event.pid)} << 32 | static_cast<std::uint32_t>(event.tid);
}

app::Slice* thread_slice(AppEvent& event) {
  auto* slice = std::get_if<app::Slice>(&event.detail);
  return slice != nullptr && slice->track == none ? slice : nullptr;
}

/// Begins and ends nest by their order in the file. A complete slice is often written when it ends, after
/// its children, so on a thread that has those, the longest of the slices that start together goes first.
class TieBreaker {
 public:
  TieBreaker(Events& events, FlatMap<std::uint64_t> threads_with_complete)
      : events_(events), threads_(std::move(threads_with_complete)) {}

  /// Gives each begin on those threads its length.
  void measure_begins(const std::vector<RowId>& order) {
    std::vector<std::vector<RowId>> open;
    for (const RowId row : order) {
      app::Slice* slice = thread_slice(events_[row]);
      if (slice == nullptr || (slice->phase != Phase::begin && slice->phase != Phase::end)) continue;
      const std::uint32_t thread = threads_.find(thread_key(events_[row]));
      if (thread == none) continue;
      open.resize(std::max<std::size_t>(open.size(), thread + 1));
      if (slice->phase == Phase::begin) {
        slice->dur = std::numeric_limits<std::int64_t>::max();
        open[thread].push_back(row);
      } else if (!open[thread].empty()) {
        AppEvent& begin = events_[open[thread].back()];
        thread_slice(begin)->dur = events_[row].ts - begin.ts;
        open[thread].pop_back();
      }
    }
  }

  void sort(std::span<RowId> rows_of_one_time) {
    ranked_.clear();
    for (const RowId row : rows_of_one_time) ranked_.push_back({rank(row), row});
    if (std::is_sorted(ranked_.begin(), ranked_.end())) return;
    std::stable_sort(ranked_.begin(), ranked_.end());
    for (std::size_t i = 0; i < ranked_.size(); ++i) rows_of_one_time[i] = ranked_[i].row;
  }

 private:
  std::int64_t rank(RowId row) {
    constexpr std::int64_t first = std::numeric_limits<std::int64_t>::min();
    if (threads_.find(thread_key(events_[row])) == none) return first;
    if (const auto* stop = std::get_if<app::FlowStop>(&events_[row].detail)) {
      return stop->at == app::FlowStop::At::last_slice ? rank(row - 1) : 1;
    }
    const app::Slice* slice = thread_slice(events_[row]);
    return slice != nullptr && (slice->phase == Phase::complete || slice->dur > 0) ? -slice->dur : first;
  }

  Events& events_;
  const FlatMap<std::uint64_t> threads_;
  std::vector<Keyed> ranked_;
};

/// Async events with one id should nest. Many programs give all theirs one id, or two processes use the
/// same, so an end looks for a begin of its own name and process first.
class AsyncMatcher {
 public:
  AsyncMatcher(Events& events, const StringPool& strings) : events_(events), no_name_(strings.find("")) {}

  void add(RowId row, app::Slice& slice) {
    const std::uint64_t id = std::exchange(slice.track_key, mix(slice.track_key, hash_of(events_[row].pid)));
    std::uint32_t list = lists_.find(id);
    if (slice.phase == Phase::begin && list == none) lists_.put(id, list = new_list());
    if (list == none) return;
    std::vector<RowId>& open = open_[list];
    if (slice.phase == Phase::end) {
      end(events_[row], slice, open);
      if (open.empty()) spare_.push_back(lists_.take(id));
      return;
    }
    if (!open.empty() && events_[open.back()].pid == events_[row].pid)
      slice.track = slice_at(open.back()).track;
    if (slice.phase == Phase::begin) open.push_back(row);
  }

 private:
  app::Slice& slice_at(RowId row) { return std::get<app::Slice>(events_[row].detail); }

  std::uint32_t new_list() {
    if (spare_.empty()) {
      open_.emplace_back();
      return static_cast<std::uint32_t>(open_.size() - 1);
    }
    const std::uint32_t list = spare_.back();
    spare_.pop_back();
    return list;
  }

  void end(const AppEvent& event, app::Slice& slice, std::vector<RowId>& open) {
    constexpr std::size_t most_tried = 64;
    const auto fit = [&](RowId begin) {
      return (slice.name == no_name_ || slice_at(begin).name == slice.name ? 2 : 0) +
             (events_[begin].pid == event.pid ? 1 : 0);
    };
    const auto last = open.rbegin() + static_cast<std::ptrdiff_t>(std::min(open.size(), most_tried));
    const auto best =
        std::max_element(open.rbegin(), last, [&](RowId a, RowId b) { return fit(a) < fit(b); });
    app::Slice& begin = slice_at(*best);
    const bool outlasted = std::any_of(
        open.rbegin(), best, [&](RowId later) { return slice_at(later).track_key == begin.track_key; });
    if (outlasted) {
      begin.track_key = mix(begin.track_key, *best);
      for (auto later = open.rbegin(); later != best; ++later) slice_at(*later).track = slice_at(*later).name;
    }
    slice.track_key = begin.track_key;
    open.erase(std::next(best).base());
  }

  Events& events_;
  const StringId no_name_;
  FlatMap<std::uint64_t> lists_;
  std::vector<std::vector<RowId>> open_;
  std::vector<std::uint32_t> spare_;
};

}  // namespace

std::vector<RowId> put_in_order(Events& events, const StringPool& strings) {
  std::vector<Keyed> times(events.size());
  FlatMap<std::uint64_t> threads_with_complete;
  std::uint32_t threads = 0;
  bool has_begins = false;
  std::size_t async_events = 0;
  for (RowId row = 0; row < events.size(); ++row) {
    times[row] = {events[row].ts, row};
    const auto* slice = std::get_if<app::Slice>(&events[row].detail);
    if (slice == nullptr) continue;
    async_events += slice->track != none ? 1 : 0;
    has_begins = has_begins || (slice->track == none && slice->phase == Phase::begin);
    if (slice->phase == Phase::complete && threads_with_complete.find(thread_key(events[row])) == none) {
      threads_with_complete.put(thread_key(events[row]), threads++);
    }
  }
  if (!std::is_sorted(times.begin(), times.end())) std::stable_sort(times.begin(), times.end());
  std::vector<RowId> order(times.size());
  std::transform(times.begin(), times.end(), order.begin(), [](Keyed time) { return time.row; });

  if (threads > 0) {
    TieBreaker ties(events, std::move(threads_with_complete));
    if (has_begins) ties.measure_begins(order);
    for (std::size_t from = 0, to = 0; from < times.size(); from = to) {
      while (to < times.size() && times[to].key == times[from].key) ++to;
      if (to - from > 1) ties.sort(std::span(order).subspan(from, to - from));
    }
  }

  AsyncMatcher matcher(events, strings);
  for (auto row = order.begin(); async_events > 0; ++row) {
    auto* slice = std::get_if<app::Slice>(&events[*row].detail);
    if (slice == nullptr || slice->track == none) continue;
    matcher.add(*row, *slice);
    --async_events;
  }
  return order;
}

}  // namespace zonetrace::trace::chrome
