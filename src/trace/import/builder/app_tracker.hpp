#pragma once

#include <vector>

#include "trace/import/builder/app_event.hpp"
#include "trace/import/builder/counter_tracker.hpp"
#include "trace/import/builder/flow_tracker.hpp"
#include "trace/import/builder/identity_tracker.hpp"
#include "trace/import/builder/slice_tracker.hpp"

namespace zonetrace::trace {

/// Turns a program's own events into slices, flows, counters and samples. Calls arrive in time order.
class AppTracker {
 public:
  AppTracker(Model& model, IdentityTracker& identity, SliceTracker& slices, CounterTracker& counters)
      : model_(model), identity_(identity), slices_(slices), counters_(counters), flows_(model) {}

  void add(const AppEvent& event);
  /// The latest time so far, the ends of complete slices included.
  Timestamp last_ts() const { return last_ts_; }
  void finish();

 private:
  /// Where slices nest.
  struct Place {
    TrackId track;
    SliceTracker::Stack stack;
  };

  void apply(const AppEvent& event, const app::Slice& slice);
  void apply(const AppEvent& event, const app::FlowStop& stop);
  void apply(const AppEvent& event, const app::Counter& counter);
  void apply(const AppEvent& event, const app::Sample& sample);
  void apply(const AppEvent& event, const app::Row& row);

  Place place_of(const AppEvent& event, Utid utid, const app::Slice& slice);
  RowId add_slice(const AppEvent& event, Utid utid, const app::Slice& slice);
  void join_args(RowId slice, PayloadRef more);
  RowId enclosing_slice(Timestamp ts, Utid utid);

  Model& model_;
  IdentityTracker& identity_;
  SliceTracker& slices_;
  CounterTracker& counters_;
  FlowTracker flows_;
  FlatMap<std::uint64_t> track_stacks_;
  /// Each thread's slices that became async, and may not have ended yet.
  PerId<std::vector<RowId>> overlapping_on_;
  PerId<std::vector<app::FlowStop>> stops_at_next_slice_;
  RowId last_slice_ = none;
  Timestamp last_ts_ = 0;
  std::int64_t overlapping_ = 0;
  std::int64_t unjoined_args_ = 0;
};

}  // namespace zonetrace::trace
