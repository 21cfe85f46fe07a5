#pragma once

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
  explicit SliceTracker(Model& model) : lanes_(model.lanes), slices_(model.slices) {}

  LaneId lane(const Lane& lane);
  LaneId thread_lane(Utid utid) {
    LaneId& id = thread_lanes_[utid].id;
    return id != none ? id : id = lane({.kind = SliceKind::thread, .utid = utid});
  }
  /// The innermost open slice, or `none`.
  RowId innermost(LaneId lane) { return open_[lane].id; }

  RowId begin(Timestamp ts, LaneId lane, StringId name);
  /// With nothing open, counts an unmatched end: traces start in the middle of slices.
  void end(Timestamp ts, LaneId lane);
  RowId instant(Timestamp ts, LaneId lane, StringId name);
  /// Gives the slice that this begins or ends, or `none`.
  RowId async(Timestamp ts, Upid upid, const event::Async& marker);
  void count_unmatched_end() { ++unmatched_ends_; }

  /// The innermost slice's end was lost.
  void abandon_innermost(Timestamp ts, LaneId lane);
  void abandon_all(Timestamp ts, LaneId lane);
  /// It turns out that `slice` and its parents were open across a gap, even if they have been ended since.
  void distrust(Timestamp ts, RowId slice);

  void finish(Model& model) const;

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

  std::vector<Lane>& lanes_;
  SliceColumns& slices_;
  FlatMap<Lane> lane_ids_;
  PerId<Id> thread_lanes_;
  PerId<Id> open_;
  FlatMap<AsyncKey> open_async_;
  /// For an async slice, the one that was already open under its key.
  FlatMap<RowId> shadowed_;
  std::int64_t unmatched_ends_ = 0;
};

}  // namespace zonetrace::trace
