#include "trace/import/builder/app_tracker.hpp"

#include <algorithm>

#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {

void AppTracker::add(const AppEvent& event) {
  last_ts_ = std::max(last_ts_, event.ts);
  std::visit([&](const auto& detail) { apply(event, detail); }, event.detail);
}

AppTracker::Place AppTracker::place_of(const AppEvent& event, Utid utid, const app::Slice& slice) {
  if (slice.track == none && utid != none) {
    const LaneId lane = slices_.thread_lane(utid);
    return {lane, SliceTracker::stack_of(lane)};
  }
  std::uint32_t stack = track_stacks_.find(slice.track_key);
  if (stack == none) track_stacks_.put(slice.track_key, stack = slices_.new_stack().id);
  if (slice.phase == app::Phase::end) return {none, {stack}};
  const Upid upid = identity_.app_process(event.pid, event.ts);
  return {slices_.lane({.kind = SliceKind::async, .upid = upid, .track = slice.track}), {stack}};
}

RowId AppTracker::add_slice(const AppEvent& event, Utid utid, const app::Slice& slice) {
  const StringId name = slice.name != none ? slice.name : model_.strings.intern("");
  if (slice.phase == app::Phase::instant) {
    Lane lane{.kind = SliceKind::instant, .utid = slice.track == none ? utid : none, .track = slice.track};
    if (lane.utid == none) lane.upid = identity_.app_process(event.pid, event.ts);
    return slices_.instant(event.ts, slices_.lane(lane), name);
  }
  const Place place = place_of(event, utid, slice);
  if (slice.phase == app::Phase::begin) return slices_.begin(event.ts, place.lane, place.stack, name);

  last_ts_ = std::max(last_ts_, event.ts + slice.dur);
  if (utid != none) identity_.extend_life(utid, event.ts + slice.dur);
  const RowId row = slices_.complete(event.ts, slice.dur, place.lane, place.stack, name);
  if (row != none) return row;
  // It outlasts the slice that it starts in, which nothing on one stack can do.
  ++overlapping_;
  const Lane aside{.kind = SliceKind::async,
                   .upid = identity_.app_process(event.pid, event.ts),
                   .track = slice.track != none ? slice.track : model_.strings.intern("overlapping")};
  return slices_.complete(event.ts, slice.dur, slices_.lane(aside), slices_.new_stack(), name);
}

void AppTracker::apply(const AppEvent& event, const app::Slice& slice) {
  const Utid utid = event.tid == no_id ? none : identity_.app_thread(event.pid, event.tid, event.ts);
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
  if (model_.lane_of(last_slice_).utid == none) {
    model_.async_threads.put(last_slice_, utid);
  } else if (slice.phase != app::Phase::end) {
    for (const app::FlowStop& stop : stops_at_next_slice_[utid]) link(stop, last_slice_);
    stops_at_next_slice_[utid].clear();
  }
}

void AppTracker::join_args(RowId slice, PayloadRef more) {
  AppSliceColumns& rows = model_.app_slices;
  const RowId* found = std::lower_bound(rows.slice.begin(), rows.slice.end(), slice);
  if (found == rows.slice.end() || *found != slice) return;
  PayloadRef& args = rows.args[static_cast<std::size_t>(found - rows.slice.begin())];
  if (args.size() == 0) {
    args = more;
  } else if (args.size() + more.size() < std::size_t{1} << PayloadRef::size_bits) {
    std::string joined(rows.text_of(args));
    joined.back() = ',';
    args = rows.add_args(joined.append(rows.text_of(more).substr(1)));
  }
}

void AppTracker::apply(const AppEvent& event, const app::FlowStop& stop) {
  if (stop.at == app::FlowStop::At::last_slice) return link(stop, last_slice_);
  const Utid utid = identity_.app_thread(event.pid, event.tid, event.ts);
  const RowId enclosing = slices_.innermost_at(event.ts, slices_.thread_lane(utid));
  // Events with one time may come in either order.
  const bool just_began = enclosing != none && model_.slices.ts[enclosing] == event.ts;
  if (stop.at == app::FlowStop::At::next_slice && !just_began) {
    stops_at_next_slice_[utid].push_back(stop);
  } else {
    link(stop, enclosing);
  }
}

void AppTracker::link(const app::FlowStop& stop, RowId slice) {
  const RowId from = stop.leaves && slice != none ? flows_.put(stop.id, slice) : flows_.take(stop.id);
  if (stop.arrives && from != none && slice != none && from != slice) model_.flows.push_back({from, slice});
}

void AppTracker::apply(const AppEvent& event, const app::Counter& counter) {
  const CounterTrack track{counter.name, identity_.app_process(event.pid, event.ts), counter.cpu,
                           counter.real, true};
  counters_.sample(event.ts, track, counter.value);
}

void AppTracker::apply(const AppEvent& event, const app::Sample& sample) {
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

void AppTracker::apply(const AppEvent& event, const app::Frame& frame) {
  model_.frame_timeline[frame.row].upid = identity_.app_process(event.pid, event.ts);
}

void AppTracker::finish() {
  model_.add_diagnostic({"overlapping_slices", overlapping_, Harm::harmless,
                         text::format_count(overlapping_, "slice") +
                             " outlasted the one that it began in, and so became async"});
}

}  // namespace zonetrace::trace
