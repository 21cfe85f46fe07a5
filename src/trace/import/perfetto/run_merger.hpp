#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/model/prefetch.hpp"

namespace zonetrace::trace::perfetto {

/// Merges runs of events that are each in time order. It is a tournament, which unlike a heap needs no branch
/// on which CPU comes next.
class RunMerger {
 public:
  /// A time, then the run's place in the file, then its leaf.
  __extension__ using Key = unsigned __int128;
  static Key key_of(Timestamp ts, std::uint32_t order) {
    return static_cast<Key>(ts) << 64 | std::uint64_t{order} << 32;
  }

  /// `fill` appends a run to an empty vector, which an ended run has left.
  template <class Fill>
  void add(std::uint32_t order, const Fill& fill) {
    if (free_leaves_.empty()) grow();
    const std::uint32_t leaf = free_leaves_.back();
    std::vector<Event>& events = runs_[leaf].events;
    events.clear();
    fill(events);
    if (events.empty()) return;
    free_leaves_.pop_back();
    runs_[leaf].next = events.data();
    runs_[leaf].end = events.data() + events.size();
    replay(leaf, key_of(events[0].ts, order) | leaf);
  }

  /// Copies the earliest events that are before `limit`, as many as fit, and gives them.
  std::span<Event> take_before(Key limit, std::span<Event> out) {
    std::size_t count = 0;
    for (Key first = tree_[1]; first < limit && count < out.size();) {
      const auto leaf = static_cast<std::uint32_t>(first);
      Run& run = runs_[leaf];
      prefetch_to_write_past(&out[count]);
      out[count++] = *run.next++;
      if (run.next != run.end) [[likely]] {
        __builtin_prefetch(run.next + 3);
        first = replay(leaf, static_cast<Key>(run.next->ts) << 64 | static_cast<std::uint64_t>(first));
      } else {
        free_leaves_.push_back(leaf);
        first = replay(leaf, no_run);
      }
    }
    return out.first(count);
  }

 private:
  static constexpr Key no_run = ~Key{0};

  struct Run {
    const Event* next = nullptr;
    const Event* end = nullptr;
    std::vector<Event> events;
  };

  /// Gives the winner.
  Key replay(std::uint32_t leaf, Key key) {
    Key* const tree = tree_.data();
    for (std::size_t at = runs_.size() + leaf; at > 1; at /= 2) {
      tree[at] = key;
      const Key rival = tree[at ^ 1];
      key = rival < key ? rival : key;
    }
    return tree[1] = key;
  }

  void grow() {
    const auto leaves = static_cast<std::uint32_t>(runs_.size());
    runs_.resize(std::size_t{leaves} * 2);
    const std::vector<Key> old = std::exchange(tree_, std::vector<Key>(runs_.size() * 2, no_run));
    for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
      replay(leaf, old[leaves + leaf]);
      free_leaves_.push_back(leaves + leaf);
    }
  }

  std::vector<Run> runs_ = std::vector<Run>(1);
  /// The winner of each match, from 1; the leaves are its second half.
  std::vector<Key> tree_ = std::vector<Key>(2, no_run);
  std::vector<std::uint32_t> free_leaves_{0};
};

}  // namespace zonetrace::trace::perfetto
