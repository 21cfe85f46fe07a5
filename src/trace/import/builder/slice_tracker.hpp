#pragma once

#include <tuple>

#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"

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

  TrackId track(const SliceTrack& track);
  TrackId thread_track(Utid utid) {
    TrackId& id = thread_tracks_[utid];
    return id != none ? id : id = track({.kind = SliceKind::thread, .utid = utid});
  }
  /// The innermost open slice, or `none`.
  RowId innermost(TrackId track) { return open_[stack_of(track).id]; }
  /// Likewise where there are complete slices; one that ends at `ts` still counts.
  RowId innermost_at(Timestamp ts, TrackId track) { return top_at(ts - 1, stack_of(track)); }

  RowId begin(Timestamp ts, TrackId track, Stack stack, StringId name);
  RowId begin(Timestamp ts, TrackId track, StringId name) { return begin(ts, track, stack_of(track), name); }
  /// Gives the slice. With nothing open, counts an unmatched end: traces start in the middle of slices.
  RowId end(Timestamp ts, Stack stack);
  void end(Timestamp ts, TrackId track) { end(ts, stack_of(track)); }
  /// A slice whose length is known at its start. Gives `none`, and adds nothing, if it does not nest.
  RowId complete(Timestamp ts, std::int64_t dur, TrackId track, Stack stack, StringId name);
  RowId instant(Timestamp ts, TrackId track, StringId name);
  /// Gives the slice that this begins or ends, or `none`.
  RowId async(Timestamp ts, Upid upid, const event::Async& marker);
  void count_unmatched_end() { ++unmatched_ends_; }
  /// The slice that was last begun or ended since the call before, or `none`.
  RowId take_last_changed() { return std::exchange(last_changed_, none); }

  /// The innermost slice's end was lost.
  void abandon_innermost(Timestamp ts, Stack stack);
  void abandon_all(Timestamp ts, Stack stack);
  void abandon_all(Timestamp ts, TrackId track) { abandon_all(ts, stack_of(track)); }

  /// Where a slice begins and ends, and its kind.
  using Outline = std::tuple<Timestamp, Timestamp, SliceKind>;
  /// The slices that are in `unknown_lengths` get no duration.
  void finish(Model& model, std::vector<Outline> unknown_lengths) const;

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

  RowId add(Timestamp ts, Duration dur, TrackId track, StringId name, RowId parent);
  /// A complete slice stays on its stack until something comes at or after its end.
  RowId& top_at(Timestamp ts, Stack stack);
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
