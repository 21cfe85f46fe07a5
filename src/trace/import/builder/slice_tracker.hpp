#pragma once

#include <tuple>

#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"

namespace zonetrace::trace {

using LaneId = std::uint32_t;

inline std::uint64_t hash_of(const Lane& lane) {
  return mix(std::uint64_t{lane.utid} << 32 | lane.upid,
             (std::uint64_t{lane.track} << 32 | lane.cpu) * 4 + static_cast<std::uint64_t>(lane.kind));
}

/// Pairs begins with ends: as a stack on each lane, or by key for async slices. Calls arrive in time order.
class SliceTracker {
 public:
  /// Each lane has a stack, and more can be made for slices that overlap on a lane.
  struct Stack {
    std::uint32_t id;
  };
  static Stack stack_of(LaneId lane) { return {lane * 2}; }
  Stack new_stack() { return {extra_stacks_++ * 2 + 1}; }

  explicit SliceTracker(Model& model) : lanes_(model.lanes), slices_(model.slices) {}

  LaneId lane(const Lane& lane);
  LaneId thread_lane(Utid utid) {
    LaneId& id = thread_lanes_[utid].id;
    return id != none ? id : id = lane({.kind = SliceKind::thread, .utid = utid});
  }
  /// The innermost open slice, or `none`.
  RowId innermost(LaneId lane) { return open_[stack_of(lane).id].id; }
  /// Likewise where there are complete slices; one that ends at `ts` still counts.
  RowId innermost_at(Timestamp ts, LaneId lane) { return top_at(ts - 1, stack_of(lane)); }

  RowId begin(Timestamp ts, LaneId lane, Stack stack, StringId name);
  RowId begin(Timestamp ts, LaneId lane, StringId name) { return begin(ts, lane, stack_of(lane), name); }
  /// Gives the slice. With nothing open, counts an unmatched end: traces start in the middle of slices.
  RowId end(Timestamp ts, Stack stack);
  void end(Timestamp ts, LaneId lane) { end(ts, stack_of(lane)); }
  /// A slice whose length is known at its start. Gives `none`, and adds nothing, if it does not nest.
  RowId complete(Timestamp ts, std::int64_t dur, LaneId lane, Stack stack, StringId name);
  RowId instant(Timestamp ts, LaneId lane, StringId name);
  /// Gives the slice that this begins or ends, or `none`.
  RowId async(Timestamp ts, Upid upid, const event::Async& marker);
  void count_unmatched_end() { ++unmatched_ends_; }

  /// The innermost slice's end was lost.
  void abandon_innermost(Timestamp ts, Stack stack);
  void abandon_innermost(Timestamp ts, LaneId lane) { abandon_innermost(ts, stack_of(lane)); }
  void abandon_all(Timestamp ts, Stack stack);
  void abandon_all(Timestamp ts, LaneId lane) { abandon_all(ts, stack_of(lane)); }

  /// Where a slice begins and ends, and its kind.
  using Outline = std::tuple<Timestamp, Timestamp, SliceKind>;
  /// The slices that are in `unknown_lengths` get no duration.
  void finish(Model& model, std::vector<Outline> unknown_lengths) const;

 private:
  struct Id {
    std::uint32_t id = none;
  };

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

  RowId add(Timestamp ts, Duration dur, LaneId lane, StringId name, RowId parent);
  /// A complete slice stays on its stack until something comes at or after its end.
  RowId& top_at(Timestamp ts, Stack stack);
  bool is_complete(RowId slice) const { return slice != none && slices_.dur[slice].is_known(); }
  Timestamp end_of(RowId slice) const { return slices_.ts[slice] + slices_.dur[slice].extent(); }
  RowId end_beneath_complete(Timestamp ts, RowId& top);
  void close(Timestamp ts, RowId slice);

  std::vector<Lane>& lanes_;
  SliceColumns& slices_;
  FlatMap<Lane> lane_ids_;
  PerId<Id> thread_lanes_;
  PerId<Id> open_;
  FlatMap<AsyncKey> open_async_;
  /// For an async slice, the one that was already open under its key.
  FlatMap<RowId> shadowed_;
  std::uint32_t extra_stacks_ = 0;
  bool has_complete_ = false;
  std::int64_t unmatched_ends_ = 0;
};

}  // namespace zonetrace::trace
