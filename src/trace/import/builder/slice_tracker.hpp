#pragma once

#include <algorithm>
#include <tuple>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {

using TrackId = std::uint32_t;

inline std::uint64_t hash_of(const SliceTrack& track) {
  return mix(std::uint64_t{track.utid} << 32 | track.upid,
             (std::uint64_t{track.name} << 32 | track.cpu) * 4 + static_cast<std::uint64_t>(track.kind));
}

/// Pairs begins with ends: as a stack on each track, or by key for async slices. Calls arrive in time order.
class SliceTracker {
 public:
  /// Each track has a stack, and more can be made for slices that overlap on a track.
  struct Stack {
    std::uint32_t id;
  };
  static Stack stack_of(TrackId track) { return {track * 2}; }
  Stack new_stack() { return {extra_stacks_++ * 2 + 1}; }

  explicit SliceTracker(Model& model) : tracks_(model.slice_tracks), slices_(model.slices) {}

  TrackId track(const SliceTrack& track) {
    TrackId id = track_ids_.find(track);
    if (id == none) {
      id = static_cast<TrackId>(tracks_.size());
      tracks_.push_back(track);
      track_ids_.put(track, id);
    }
    return id;
  }

  TrackId thread_track(Utid utid) {
    TrackId& id = thread_tracks_[utid];
    return id != none ? id : id = track({.kind = SliceKind::thread, .utid = utid});
  }
  /// The innermost open slice, or `none`.
  RowId innermost(TrackId track) { return open_[stack_of(track).id]; }
  /// Likewise where there are complete slices; one that ends at `ts` still counts.
  RowId innermost_at(Timestamp ts, TrackId track) { return top_at(ts - 1, stack_of(track)); }

  RowId begin(Timestamp ts, TrackId track, Stack stack, StringId name) {
    RowId& top = top_at(ts, stack);
    return top = add(ts, Duration::open(), track, name, top);
  }

  RowId begin(Timestamp ts, TrackId track, StringId name) { return begin(ts, track, stack_of(track), name); }

  /// Gives the slice. With nothing open, counts an unmatched end: traces start in the middle of slices.
  RowId end(Timestamp ts, Stack stack) {
    constexpr int most_passed = 256;
    RowId& top = top_at(ts, stack);
    RowId slice = top;
    // A complete slice needs no end, so this one is of a slice beneath it.
    for (int passed = 0; is_complete(slice) && passed < most_passed; ++passed) slice = slices_.parent[slice];
    if (slice == none || is_complete(slice)) [[unlikely]] {
      count_unmatched_end();
      return none;
    }
    top = slices_.parent[slice];
    if (slices_.dur[slice].is_open()) {
      const std::int64_t length = ts - slices_.ts[slice];
      slices_.dur[slice] = Duration::exactly(length);
      if (top != none) slices_.child_dur[top] += length;
    }
    return last_changed_ = slice;
  }

  void end(Timestamp ts, TrackId track) { end(ts, stack_of(track)); }

  /// A slice whose length is known at its start. Gives `none`, and adds nothing, if it does not nest.
  RowId complete(Timestamp ts, std::int64_t dur, TrackId track, Stack stack, StringId name) {
    // Writers round a start and a length apart, so an end may be a microsecond off.
    constexpr std::int64_t rounding = 1000;
    has_complete_ = true;
    RowId& top = top_at(ts, stack);
    for (; is_complete(top) && ts + dur > end_of(top); top = slices_.parent[top]) {
      const std::int64_t within = end_of(top) - ts;
      const std::int64_t beyond = ts + dur - end_of(top);
      if (std::min(within, beyond) > rounding) return none;
      if (within >= beyond) break;
    }
    if (top != none) slices_.child_dur[top] += dur;
    return top = add(ts, Duration::exactly(dur), track, name, top);
  }

  RowId instant(Timestamp ts, TrackId track, StringId name) {
    return add(ts, Duration::exactly(0), track, name, none);
  }

  /// Gives the slice that this begins or ends, or `none`.
  RowId async(Timestamp ts, Upid upid, const event::Async& marker) {
    const bool on_track = marker.track != none;
    const AsyncKey key{marker.cookie, marker.pid, on_track ? marker.track : marker.name, on_track};
    if (marker.begins) {
      const TrackId where = track({.kind = SliceKind::async, .upid = upid, .name = marker.track});
      const RowId slice = add(ts, Duration::open(), where, marker.name, none);
      if (const RowId earlier = open_async_.put(key, slice); earlier != none) shadowed_.put(slice, earlier);
      return slice;
    }
    const RowId slice = open_async_.take(key);
    if (slice == none) {
      count_unmatched_end();
      return none;
    }
    slices_.dur[slice] = Duration::exactly(ts - slices_.ts[slice]);
    if (const RowId earlier = shadowed_.take(slice); earlier != none) open_async_.put(key, earlier);
    return last_changed_ = slice;
  }

  void count_unmatched_end() { ++unmatched_ends_; }
  /// The slice that was last begun or ended since the call before, or `none`.
  RowId take_last_changed() { return std::exchange(last_changed_, none); }

  /// The innermost slice's end was lost.
  void abandon_innermost(Timestamp ts, Stack stack) {
    RowId& top = open_[stack.id];
    if (slices_.dur[top].is_open()) slices_.dur[top] = Duration::at_most(ts - slices_.ts[top]);
    top = slices_.parent[top];
  }

  void abandon_all(Timestamp ts, Stack stack) {
    while (open_[stack.id] != none) abandon_innermost(ts, stack);
  }

  void abandon_all(Timestamp ts, TrackId track) { abandon_all(ts, stack_of(track)); }

  /// Where a slice begins and ends, and its kind.
  using Outline = std::tuple<Timestamp, Timestamp, SliceKind>;

  /// The slices that are in `unknown_lengths` get no duration.
  void finish(Model& model, std::vector<Outline> unknown_lengths) const {
    // A child that overhangs must not leave its parent less than no time.
    for (RowId slice = 0; has_complete_ && slice < slices_.ts.size(); ++slice) {
      if (is_complete(slice))
        slices_.child_dur[slice] = std::min(slices_.child_dur[slice], slices_.dur[slice].extent());
    }
    std::ranges::sort(unknown_lengths);
    for (RowId slice = 0; !unknown_lengths.empty() && slice < slices_.ts.size(); ++slice) {
      if (is_complete(slice) &&
          std::ranges::binary_search(
              unknown_lengths, Outline{slices_.ts[slice], end_of(slice), tracks_[slices_.track[slice]].kind}))
        slices_.dur[slice] = Duration::at_most(slices_.dur[slice].extent());
    }
    model.add_diagnostic({"unmatched_ends", unmatched_ends_, Harm::harmless,
                          text::format_count(unmatched_ends_, "end") +
                              " with no begin, which is normal where a recording starts"});
  }

 private:
  struct AsyncKey {
    std::int64_t cookie;
    std::int32_t pid;
    StringId name_or_track;
    bool on_track;

    bool operator==(const AsyncKey&) const = default;
    friend std::uint64_t hash_of(const AsyncKey& key) {
      return mix(static_cast<std::uint64_t>(key.cookie),
                 static_cast<std::uint64_t>(key.pid) << 32 ^ key.name_or_track);
    }
  };

  // A game that forgets one end a frame, at 120 frames a second, gets here after more than two hours.
  static constexpr std::uint32_t depth_limit = 1'000'000;

  [[noreturn, gnu::noinline]] static void refuse_depth(Timestamp ts) {
    throw Failure("slices are nested more than 1,000,000 deep, which is the limit, at " +
                  text::format_timestamp(ts) + "; the traced program begins slices that it never ends");
  }

  RowId add(Timestamp ts, Duration dur, TrackId track, StringId name, RowId parent) {
    const auto slice = static_cast<RowId>(slices_.ts.size());
    const std::uint32_t depth = parent == none ? 0 : slices_.depth[parent] + 1;
    if (depth == depth_limit) [[unlikely]] {
      refuse_depth(ts);
    }
    slices_.ts.push_back(ts);
    slices_.dur.push_back(dur);
    slices_.child_dur.push_back(0);
    slices_.name.push_back(name);
    slices_.track.push_back(track);
    slices_.parent.push_back(parent);
    slices_.depth.push_back(depth);
    return last_changed_ = slice;
  }

  /// A complete slice stays on its stack until something comes at or after its end.
  RowId& top_at(Timestamp ts, Stack stack) {
    RowId& top = open_[stack.id];
    if (has_complete_) [[unlikely]] {
      while (is_complete(top) && end_of(top) <= ts) top = slices_.parent[top];
    }
    return top;
  }

  bool is_complete(RowId slice) const { return slice != none && slices_.dur[slice].is_known(); }
  Timestamp end_of(RowId slice) const { return slices_.ts[slice] + slices_.dur[slice].extent(); }

  std::vector<SliceTrack>& tracks_;
  SliceColumns& slices_;
  FlatMap<SliceTrack> track_ids_;
  PerId<TrackId> thread_tracks_{none};
  PerId<RowId> open_{none};
  FlatMap<AsyncKey> open_async_;
  /// For an async slice, the one that was already open under its key.
  FlatMap<RowId> shadowed_;
  std::uint32_t extra_stacks_ = 0;
  RowId last_changed_ = none;
  bool has_complete_ = false;
  std::int64_t unmatched_ends_ = 0;
};

}  // namespace zonetrace::trace
