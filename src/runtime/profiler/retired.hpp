#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/profile/data.hpp"
#include "runtime/profiler/timeline.hpp"

namespace zonetrace::zones {

/// What belongs to no living ThreadState: threads and stacks that have ended, and spans on tracks.
/// Its size is bounded however many come and go.
class Retired {
 public:
  explicit Retired(std::size_t max_paths) : max_paths_(max_paths) {}

  void add_ended(profiles::Thread thread, const profiles::Oddities& oddities) {
    oddities_.merge(oddities);
    if (thread.tree.path_count() == 0) return;
    if (thread.kind == Thread::Kind::thread && singles_.size() < most_single_threads) {
      singles_.push_back(std::move(thread));
      return;
    }
    const auto find_group = [&] {
      return std::find_if(groups_.begin(), groups_.end(), [&](const Thread& group) {
        return group.kind == thread.kind && group.name == thread.name;
      });
    };
    if (groups_.size() >= most_groups && find_group() == groups_.end()) thread.name = "(others)";
    auto group = find_group();
    if (group == groups_.end())
      group = groups_.insert(group, {thread.name, thread.kind, 0, 0, {}, profiles::CpuWait()});
    ++group->count;
    if (group->cpu_wait && thread.cpu_wait) {
      profiles::add_to(group->cpu_wait->observed, thread.cpu_wait->observed);
      profiles::add_to(group->cpu_wait->waiting, thread.cpu_wait->waiting);
    } else {
      group->cpu_wait.reset();
    }
    group->tree.merge(thread.tree,
                      std::min(max_paths_, CallTree::no_cap / merged_allowance) * merged_allowance);
  }

  /// All ended threads and stacks together keep a few times `capacity` zones.
  void add_ended(TimelineRow row, std::size_t capacity) {
    if (row.zones.empty()) return;
    capacity = std::max(capacity, row.zones.size());
    zones_in_rows_ += row.zones.size();
    rows_.push_back(std::move(row));
    for (; zones_in_rows_ > capacity * merged_allowance; rows_.pop_front()) {
      zones_in_rows_ -= rows_.front().zones.size();
    }
  }

  /// With a `capacity` of 0 it stays off the timeline.
  void add_span(std::string_view track_name, std::string_view path, std::int64_t start, std::int64_t duration,
                std::size_t capacity) {
    Track& track = track_named(track_name);
    CallTree& tree = track.paths.tree;
    CallTree::Id id = tree.child(CallTree::root, track.row.name);
    if (capacity > 0) {
      std::int64_t end = std::max<std::int64_t>(start, 0);
      profiles::add_to(end, duration);
      track.row.zones.push_back({std::string(path.substr(path.rfind(';') + 1)), start, end});
      while (track.row.zones.size() > capacity) track.row.zones.pop_front();
    }

    // The track's own node does not count against the cap.
    const std::size_t cap = std::min(max_paths_, CallTree::no_cap - 1) + 1;
    for (;;) {
      const std::size_t end = path.find(';');
      id = tree.child(id, path.substr(0, end), cap);
      if (tree[id].name == profiles::overflow_name) {
        // The spans around it may be reported or not, so the fullest level counts.
        std::int64_t& level = track.overflow_by_level[{id, std::count(path.begin(), path.end(), ';')}];
        profiles::add_to(level, duration);
        profiles::Measures& overflow = tree.measures(id);
        if (end == std::string_view::npos) overflow.spread.add_call(duration);
        return overflow.merge({.calls = 1, .total = std::max<std::int64_t>(level - overflow.total, 0)});
      }
      if (end == std::string_view::npos) break;
      path.remove_prefix(end + 1);
    }
    profiles::Measures& measures = tree.measures(id);
    measures.merge({.calls = 1, .total = duration});
    measures.spread.add_call(duration);
  }

  void copy_to(profiles::Data& data) const {
    data.run.oddities.merge(oddities_);
    data.threads.insert(data.threads.end(), singles_.begin(), singles_.end());
    data.threads.insert(data.threads.end(), groups_.begin(), groups_.end());
    for (const Track& track : tracks_) data.threads.emplace_back(track.paths).tree.settle();
  }

  void copy_to(Timeline& timeline) const {
    timeline.insert(timeline.end(), rows_.begin(), rows_.end());
    for (const Track& track : tracks_) timeline.push_back(track.row);
  }

 private:
  using CallTree = profiles::CallTree;
  using Thread = profiles::Thread;

  /// The first threads to end stay apart. Later ones merge by name, and past these names into one.
  static constexpr std::size_t most_single_threads = 64;
  static constexpr std::size_t most_groups = 64;
  static constexpr std::size_t most_tracks = 64;
  /// Merged threads may hold this many times the paths of one, and ended ones the zones of one ring.
  static constexpr std::size_t merged_allowance = 8;

  struct Track {
    Thread paths;
    TimelineRow row;
    std::map<std::pair<CallTree::Id, std::ptrdiff_t>, std::int64_t> overflow_by_level;
  };

  Track& track_named(std::string_view name) {
    for (Track& track : tracks_) {
      if (track.row.name == name) return track;
    }
    if (tracks_.size() >= most_tracks && name != "(others)") return track_named("(others)");
    return tracks_.emplace_back(Track{{std::string(name), Thread::Kind::track}, {std::string(name)}});
  }

  std::size_t max_paths_;
  std::vector<Thread> singles_;
  std::vector<Thread> groups_;
  profiles::Oddities oddities_;
  std::deque<TimelineRow> rows_;
  std::size_t zones_in_rows_ = 0;
  std::vector<Track> tracks_;
};

}  // namespace zonetrace::zones
