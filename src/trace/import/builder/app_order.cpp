#include "trace/import/builder/app_order.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>

#include "trace/import/builder/time_order.hpp"

namespace zonetrace::trace {
namespace {

using AppEventArray = ColumnArray<AppEvent>;

struct Keyed {
  std::int64_t key;
  RowId row;
};

app::Slice* thread_slice(AppEvent& event) {
  auto* slice = std::get_if<app::Slice>(&event.detail);
  return slice != nullptr && slice->track == none ? slice : nullptr;
}

/// Begins and ends nest by their order in the file. But a slice is often written when it ends, after its
/// children, as a complete slice or as a pair. On a thread that has those, the longest of the slices that
/// start together goes first.
class TieBreaker {
 public:
  explicit TieBreaker(AppEventArray& events) : events_(events) {}

  void note_complete_slice(const AppEvent& event) { rank_by_length(thread_of(event)); }
  bool has_work() const { return has_work_; }

  /// Gives each begin its length.
  void measure_begins(const std::vector<RowId>& order) {
    for (const RowId row : order) {
      app::Slice* slice = thread_slice(events_[row]);
      if (slice == nullptr || (slice->phase != app::Phase::begin && slice->phase != app::Phase::end))
        continue;
      Thread& thread = thread_of(events_[row]);
      if (slice->phase == app::Phase::begin) {
        slice->dur = std::numeric_limits<std::int64_t>::max();
        thread.open.push_back(row);
      } else if (!thread.open.empty()) {
        const auto begin = begin_of(row, thread.open);
        if (begin != thread.open.rbegin()) rank_by_length(thread);
        thread_slice(events_[*begin])->dur = events_[row].ts - events_[*begin].ts;
        thread.open.erase(std::next(begin).base());
      }
    }
  }

  void sort(std::span<RowId> rows_of_one_time) {
    ranked_.clear();
    bool has_flows = false;
    for (const RowId row : rows_of_one_time) {
      ranked_.push_back({rank(row), row});
      has_flows = has_flows || ranked_.back().key == after_all;
    }
    if (has_flows) rank_flow_stops();
    sort_by_time(ranked_, &Keyed::key);
    for (std::size_t i = 0; i < ranked_.size(); ++i) rows_of_one_time[i] = ranked_[i].row;
  }

 private:
  /// A slice that lasts has the negative of its length.
  enum Rank : std::int64_t {
    as_written = std::numeric_limits<std::int64_t>::min(),
    within_lasting = 0,
    with_empty = 1,
    after_all = 2,
  };

  struct Thread {
    bool ranks_by_length = false;
    std::vector<RowId> open;
    /// Scratch for one time: the rank of a neighbouring slice's event.
    std::optional<std::int64_t> neighbour;
  };

  Thread& thread_of(const AppEvent& event) {
    const std::uint64_t key = thread_key(event.pid, event.tid);
    if (const std::uint32_t index = indexes_.find(key); index != none) return threads_[index];
    indexes_.put(key, static_cast<std::uint32_t>(threads_.size()));
    return threads_.emplace_back();
  }

  void rank_by_length(Thread& thread) { thread.ranks_by_length = has_work_ = true; }

  /// The innermost, unless only a tie of times has made it so. The end's name then tells, or else which begin
  /// was written last before the end.
  std::vector<RowId>::reverse_iterator begin_of(RowId end, std::vector<RowId>& open) {
    constexpr std::ptrdiff_t most_tried = 64;
    const auto fit = [&](RowId begin) {
      return std::pair(thread_slice(events_[begin])->name == thread_slice(events_[end])->name,
                       begin < end ? begin + 1 : 0);
    };
    auto best = open.rbegin();
    // Without a thread, the events may be of different tracks.
    if (events_[end].tid == no_id) return best;
    for (auto next = best + 1; next != open.rend() && next - open.rbegin() < most_tried; ++next) {
      const Timestamp above = events_[*(next - 1)].ts;
      if (above != events_[*next].ts && above != events_[end].ts) break;
      if (fit(*next) > fit(*best)) best = next;
    }
    return best;
  }

  std::int64_t rank(RowId row) {
    if (!thread_of(events_[row]).ranks_by_length) return as_written;
    if (const auto* stop = std::get_if<app::FlowStop>(&events_[row].detail)) {
      return stop->at == app::FlowStop::At::last_slice ? rank(row - 1) : after_all;
    }
    const app::Slice* slice = thread_slice(events_[row]);
    if (slice == nullptr) return as_written;
    return slice->dur > 0 ? -slice->dur : slice->phase == app::Phase::complete ? with_empty : as_written;
  }

  /// A slice of no length holds only the stops that were written next to it, as PyTorch writes each call and
  /// then its flow. Likewise, a stop that was written before an end lies in the slice which that ends.
  void rank_flow_stops() {
    const auto scan = [this](auto from, auto to, auto rank_beside) {
      for (const Keyed& one : ranked_) thread_of(events_[one.row]).neighbour.reset();
      for (; from != to; ++from) {
        std::optional<std::int64_t>& neighbour = thread_of(events_[from->row]).neighbour;
        const app::Slice* slice = thread_slice(events_[from->row]);
        if (slice != nullptr && slice->phase != app::Phase::instant)
          neighbour = rank_beside(*slice, from->key);
        if (from->key == after_all && neighbour) from->key = *neighbour;
      }
    };
    scan(ranked_.begin(), ranked_.end(), [](const app::Slice& before, std::int64_t rank) -> std::int64_t {
      if (rank == as_written) return before.phase == app::Phase::end ? after_all : as_written;
      return rank == with_empty ? with_empty : within_lasting;
    });
    scan(ranked_.rbegin(), ranked_.rend(), [](const app::Slice& after, std::int64_t rank) -> std::int64_t {
      if (after.phase == app::Phase::end) return as_written;
      return rank != as_written && rank < 0 ? within_lasting : after_all;
    });
  }

  AppEventArray& events_;
  FlatMap<std::uint64_t> indexes_;
  std::vector<Thread> threads_;
  bool has_work_ = false;
  std::vector<Keyed> ranked_;
};

/// Async events with one id should nest. Many programs give all theirs one id, or two processes use the
/// same, so an end looks for a begin of its own name and process first.
class AsyncMatcher {
 public:
  AsyncMatcher(AppEventArray& events, const StringPool& strings)
      : events_(events), no_name_(strings.find("")) {}

  void add(RowId row, app::Slice& slice) {
    const std::uint64_t id = std::exchange(slice.track_key, mix(slice.track_key, hash_of(events_[row].pid)));
    const auto found = slice.phase == app::Phase::begin ? open_.try_emplace(id).first : open_.find(id);
    if (found == open_.end()) return;
    std::vector<RowId>& open = found->second;
    if (slice.phase == app::Phase::end) {
      end(events_[row], slice, open);
      if (open.empty()) open_.erase(found);
      return;
    }
    if (!open.empty() && events_[open.back()].pid == events_[row].pid)
      slice.track = slice_at(open.back()).track;
    if (slice.phase == app::Phase::begin) open.push_back(row);
  }

 private:
  app::Slice& slice_at(RowId row) { return std::get<app::Slice>(events_[row].detail); }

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

  AppEventArray& events_;
  const StringId no_name_;
  std::unordered_map<std::uint64_t, std::vector<RowId>> open_;
};

}  // namespace

std::vector<RowId> put_in_order(AppEventArray& events, const StringPool& strings) {
  std::vector<Keyed> times(events.size());
  TieBreaker ties(events);
  bool has_begins = false;
  std::size_t async_events = 0;
  for (RowId row = 0; row < events.size(); ++row) {
    times[row] = {events[row].ts, row};
    const auto* slice = std::get_if<app::Slice>(&events[row].detail);
    if (slice == nullptr) continue;
    async_events += slice->track != none ? 1 : 0;
    has_begins = has_begins || (slice->track == none && slice->phase == app::Phase::begin);
    if (slice->phase == app::Phase::complete) ties.note_complete_slice(events[row]);
  }
  sort_by_time(times, &Keyed::key);
  std::vector<RowId> order(times.size());
  std::transform(times.begin(), times.end(), order.begin(), [](Keyed time) { return time.row; });

  if (has_begins) ties.measure_begins(order);
  if (ties.has_work()) {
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

}  // namespace zonetrace::trace
