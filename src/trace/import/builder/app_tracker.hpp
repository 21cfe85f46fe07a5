#pragma once

#include <algorithm>
#include <vector>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/app_event.hpp"
#include "trace/import/builder/counter_tracker.hpp"
#include "trace/import/builder/cpu_time_tracker.hpp"
#include "trace/import/builder/flow_tracker.hpp"
#include "trace/import/builder/identity_tracker.hpp"
#include "trace/import/builder/json_args.hpp"
#include "trace/import/builder/slice_tracker.hpp"

namespace zonetrace::trace {

/// Turns a program's own events into slices, flows, counters and samples. Calls arrive in time order.
class AppTracker {
 public:
  AppTracker(Model& model, IdentityTracker& identity, SliceTracker& slices, CounterTracker& counters)
      : model_(model), identity_(identity), slices_(slices), counters_(counters), flows_(model) {}

  void add(const AppEvent& event) {
    if (!is_record(event) && !is_polled(event)) last_ts_ = std::max(last_ts_, event.ts);
    std::visit([&](const auto& detail) { apply(event, detail); }, event.detail);
  }

  /// The latest time so far, the ends of complete slices included.
  Timestamp last_ts() const { return last_ts_; }

  void finish() {
    model_.staged_cells = std::vector<std::int64_t>();
    for (Utid utid = 0; utid < stops_at_next_slice_.size(); ++utid)
      flows_.count_stops_without_slice(stops_at_next_slice_[utid].size());
    flows_.finish();
    cpu_times_.finish();
    model_.add_diagnostic(
        {"oversized_end_args", unjoined_args_, Harm::harmless,
         text::format_count(unjoined_args_, "end") +
             " whose args were left out, because they would take their slice's past 1 MiB"});
    model_.add_diagnostic({"overlapping_slices", overlapping_, Harm::harmless,
                           text::format_count(overlapping_, "slice") +
                               " outlasted the one that it began in, and so became async"});
  }

 private:
  /// Where slices nest.
  struct Place {
    TrackId track;
    SliceTracker::Stack stack;
  };

  void apply(const AppEvent& event, const app::Slice& slice) {
    const Utid utid = event.tid == no_id ? none : identity_.app_thread(event.pid, event.tid, event.ts);
    if (slice.is_loss) return slices_.abandon_all(event.ts, place_of(event, utid, slice).stack);
    if (slice.phase == app::Phase::end) {
      last_slice_ = slices_.end(event.ts, place_of(event, utid, slice).stack);
      if (last_slice_ != none && slice.args.size() != 0) join_args(last_slice_, slice.args);
    } else {
      last_slice_ = add_slice(event, utid, slice);
      model_.app_slices.slice.push_back(last_slice_);
      model_.app_slices.category.push_back(slice.category);
      model_.app_slices.args.push_back(slice.args);
    }
    if (last_slice_ == none || utid == none) return;
    cpu_times_.add(last_slice_, utid, slice);
    if (model_.slice_track(last_slice_).utid == none) model_.async_threads.put(last_slice_, utid);
    if (slice.track != none || slice.phase == app::Phase::end) return;
    for (const app::FlowStop& stop : stops_at_next_slice_[utid]) flows_.stop_at(event.ts, stop, last_slice_);
    stops_at_next_slice_[utid].clear();
  }

  void apply(const AppEvent& event, const app::FlowStop& stop) {
    if (stop.at == app::FlowStop::At::last_slice) return flows_.stop_at(event.ts, stop, last_slice_);
    const Utid utid = identity_.app_thread(event.pid, event.tid, event.ts);
    RowId enclosing = enclosing_slice(event.ts, utid);
    while (enclosing != none && model_.slices.depth[enclosing] > stop.depth)
      enclosing = model_.slices.parent[enclosing];
    // Events with one time may come in either order.
    const bool just_began = enclosing != none && model_.slices.ts[enclosing] == event.ts;
    if (stop.at == app::FlowStop::At::next_slice && !just_began) {
      stops_at_next_slice_[utid].push_back(stop);
    } else {
      flows_.stop_at(event.ts, stop, enclosing);
    }
  }

  void apply(const AppEvent& event, const app::Counter& counter) {
    const CounterTrack track{counter.name, identity_.app_process(event.pid, event.ts),
                             counter.cpu,  counter.real,
                             true,         counter.polled,
                             counter.unit, counter.description};
    counters_.sample(event.ts, track, counter.value);
  }

  void apply(const AppEvent& event, const app::Sample& sample) {
    const bool idle = event.tid == 0 && sample.cpu != none;
    SampleColumns& rows = model_.samples;
    rows.ts.push_back(event.ts);
    rows.utid.push_back(idle ? identity_.idle_thread(static_cast<CpuId>(sample.cpu), event.ts)
                             : identity_.app_thread(event.pid, event.tid, event.ts));
    rows.cpu.push_back(sample.cpu);
    rows.stack.push_back(sample.stack);
    rows.event.push_back(sample.event);
    rows.period.push_back(sample.period);
  }

  void apply(const AppEvent& event, const app::Row& row) {
    const Utid utid = event.tid == no_id ? none : identity_.app_thread(event.pid, event.tid, event.ts);
    row.set_owner(model_, row.row, event.ts, utid, identity_.app_process(event.pid, event.ts));
  }

  Place place_of(const AppEvent& event, Utid utid, const app::Slice& slice) {
    if (slice.track == none && utid != none) {
      const TrackId track = slices_.thread_track(utid);
      return {track, SliceTracker::stack_of(track)};
    }
    std::uint32_t stack = track_stacks_.find(slice.track_key);
    if (stack == none) track_stacks_.put(slice.track_key, stack = slices_.new_stack().id);
    if (slice.phase == app::Phase::end) return {none, {stack}};
    const Upid upid = identity_.app_process(event.pid, event.ts);
    return {slices_.track({.kind = SliceKind::async, .upid = upid, .name = slice.track}), {stack}};
  }

  RowId add_slice(const AppEvent& event, Utid utid, const app::Slice& slice) {
    const StringId name = slice.name != none ? slice.name : model_.strings.intern("");
    if (slice.phase == app::Phase::instant) {
      SliceTrack track{
          .kind = SliceKind::instant, .utid = slice.track == none ? utid : none, .name = slice.track};
      if (track.utid == none) track.upid = identity_.app_process(event.pid, event.ts);
      return slices_.instant(event.ts, slices_.track(track), name);
    }
    const Place place = place_of(event, utid, slice);
    if (slice.phase == app::Phase::begin) return slices_.begin(event.ts, place.track, place.stack, name);

    last_ts_ = std::max(last_ts_, event.ts + slice.dur);
    if (utid != none) identity_.extend_life(utid, event.ts + slice.dur);
    if (slice.unfinished) return slices_.begin(event.ts, place.track, place.stack, name);
    const RowId row = slices_.complete(event.ts, slice.dur, place.track, place.stack, name);
    if (row != none) return row;
    // It outlasts the slice that it starts in, which nothing on one stack can do.
    ++overlapping_;
    const SliceTrack aside{.kind = SliceKind::async,
                           .upid = identity_.app_process(event.pid, event.ts),
                           .name = slice.track != none ? slice.track : model_.strings.intern("overlapping")};
    const RowId apart =
        slices_.complete(event.ts, slice.dur, slices_.track(aside), slices_.new_stack(), name);
    if (utid != none && slice.track == none) overlapping_on_[utid].push_back(apart);
    return apart;
  }

  void join_args(RowId slice, PayloadRef more) {
    AppSliceColumns& rows = model_.app_slices;
    const RowId row = rows.find(slice);
    if (row == none) return;
    PayloadRef& args = rows.args[row];
    if (args.size() == 0) {
      args = more;
    } else if (const std::string joined = merge_json_objects(rows.text_of(args), rows.text_of(more));
               joined.size() >> PayloadRef::size_bits == 0) {
      args = rows.add_args(joined);
    } else {
      ++unjoined_args_;
    }
  }

  /// Of the thread's slices that hold this time, the one that began last.
  RowId enclosing_slice(Timestamp ts, Utid utid) {
    const RowId nested = slices_.innermost_at(ts, slices_.thread_track(utid));
    std::vector<RowId>& apart = overlapping_on_[utid];
    const SliceColumns& rows = model_.slices;
    while (!apart.empty() && rows.ts[apart.back()] + rows.dur[apart.back()].extent() < ts) apart.pop_back();
    return apart.empty() || (nested != none && nested > apart.back()) ? nested : apart.back();
  }

  Model& model_;
  IdentityTracker& identity_;
  SliceTracker& slices_;
  CounterTracker& counters_;
  FlowTracker flows_;
  CpuTimeTracker cpu_times_{model_};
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
