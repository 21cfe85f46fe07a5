#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "trace/import/builder/event.hpp"

// The two ways in which any reader brings events into time order.
namespace zonetrace::trace {

/// Events with equal times keep their order. In a trace nearly every event is in place already, so the few
/// others are moved back one by one, within a budget.
template <class Events, class TimeOf>
void sort_by_time(Events&& events, TimeOf time_of) {
  const auto is_earlier = [time_of](const auto& a, const auto& b) {
    return std::invoke(time_of, a) < std::invoke(time_of, b);
  };
  const auto begin = events.begin();
  const auto end = events.end();
  auto budget = (end - begin) * 4;
  for (auto at = begin; (at = std::is_sorted_until(at, end, is_earlier)) != end;) {
    const auto place = std::upper_bound(begin, at, *at, is_earlier);
    budget -= at - place;
    if (budget < 0) return std::stable_sort(begin, end, is_earlier);
    std::rotate(place, at, at + 1);
  }
}

/// By their member `ts`.
template <class Events>
void sort_by_time(Events&& events) {
  sort_by_time(events, [](const auto& event) { return event.ts; });
}

/// Says which of several runs of events, each in time order, goes on next. It is a tournament tree, which
/// unlike a heap needs no branch on which CPU that is.
class RunMerger {
 public:
  /// Of a run's next event: its time, which is not negative, then the `order` that settles ties, then the
  /// run.
  __extension__ using Key = unsigned __int128;
  /// After all others.
  static constexpr Key no_run = ~Key{0};

  static Key key_of(Timestamp ts, std::uint32_t order) {
    return static_cast<Key>(ts) << 64 | std::uint64_t{order} << 32;
  }
  static Timestamp time_of(Key key) { return static_cast<Timestamp>(key >> 64); }
  static std::uint32_t order_of(Key key) { return static_cast<std::uint32_t>(key >> 32); }
  static std::uint32_t run_of(Key key) { return static_cast<std::uint32_t>(key); }

  /// The number that add() will give its run. Those of ended runs are used again.
  std::uint32_t next_run() {
    if (free_runs_.empty()) grow();
    return free_runs_.back();
  }

  void add(Timestamp first_ts, std::uint32_t order) {
    const std::uint32_t run = next_run();
    free_runs_.pop_back();
    replay(run, key_of(first_ts, order) | run);
  }

  Key first() const { return tree_[1]; }

  /// The first run has gone on to its next event. Gives the new first().
  Key advance(Key first, Timestamp ts) {
    return replay(run_of(first), static_cast<Key>(ts) << 64 | static_cast<std::uint64_t>(first));
  }

  /// The same if it has no more.
  Key end(Key first) {
    free_runs_.push_back(run_of(first));
    return replay(run_of(first), no_run);
  }

 private:
  Key replay(std::uint32_t run, Key key) {
    Key* const tree = tree_.data();
    for (std::size_t at = tree_.size() / 2 + run; at > 1; at /= 2) {
      tree[at] = key;
      const Key rival = tree[at ^ 1];
      key = rival < key ? rival : key;
    }
    return tree[1] = key;
  }

  void grow() {
    const auto runs = static_cast<std::uint32_t>(tree_.size() / 2);
    const std::vector<Key> old = std::exchange(tree_, std::vector<Key>(tree_.size() * 2, no_run));
    for (std::uint32_t run = 0; run < runs; ++run) {
      replay(run, old[runs + run]);
      free_runs_.push_back(runs + run);
    }
  }

  /// The winner of each match, from 1; the runs are its second half.
  std::vector<Key> tree_ = std::vector<Key>(2, no_run);
  std::vector<std::uint32_t> free_runs_{0};
};

}  // namespace zonetrace::trace
