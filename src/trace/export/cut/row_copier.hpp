#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "trace/export/cut/choice.hpp"
#include "trace/export/cut/disguise.hpp"
#include "trace/export/kernel_events.hpp"
#include "trace/export/steps.hpp"
#include "trace/import/builder/app_event.hpp"

namespace zonetrace::trace::exporting {

/// How a model's rows change as they join another's.
struct Placement {
  /// Added to each time.
  std::int64_t shift = 0;
  /// By utid; empty if each thread keeps its id.
  std::vector<std::int32_t> tids;
  /// By utid, the threads whose slices go on a track of that name, since they would not nest with the
  /// others'.
  std::vector<bool> set_apart;
  std::string track_name;
  std::uint64_t first_track_key = 0;
  /// A slice that is open at this model's end gets no duration, and does not reach to the other's end.
  bool closes_slices = false;

  bool is_set_apart(Utid utid) const { return !set_apart.empty() && set_apart[utid]; }
};

/// Turns a model's chosen rows that come from no kernel event into events for another model's builder.
class RowCopier {
 public:
  RowCopier(const Model& source, const Choice& choice, const Disguise& disguise, Model& target,
            Placement placement = {})
      : source_(source),
        choice_(choice),
        disguise_(disguise),
        target_(target),
        placement_(std::move(placement)),
        strings_(source.strings.size(), none),
        stacks_(source.stacks.size(), none) {}

  /// Not in time order.
  void append_to(std::vector<AppEvent>& events) {
    const std::size_t first = events.size();
    add_app_slices(events);
    add_app_counters_and_samples(events);
    add_frames(events);
    for (const auto& [table, rows] : choice_.records) add_records(*table, rows, events);
    for (AppEvent& event : std::span(events).subspan(first)) event.ts = moved(event.ts);
  }

  const Model& source() const { return source_; }
  /// The source's slices, in the order of their begins among the events.
  const std::vector<RowId>& begun() const { return begun_; }
  Timestamp moved(Timestamp ts) const { return std::max(ts, choice_.range.from) + placement_.shift; }

 private:
  std::int32_t tid_of(Utid utid) const {
    return placement_.tids.empty() ? source_.threads[utid].tid : placement_.tids[utid];
  }

  StringId own(StringId id) {
    if (id == none) return none;
    return strings_[id] != none ? strings_[id]
                                : strings_[id] = target_.strings.intern(disguise_.text(source_.strings[id]));
  }

  StackId own_stack(StackId stack) {
    std::vector<StackId> unknown;
    for (; stack != none && stacks_[stack] == none; stack = source_.stacks[stack].caller)
      unknown.push_back(stack);
    StackId caller = stack == none ? none : stacks_[stack];
    for (; !unknown.empty(); unknown.pop_back()) {
      const StackFrame& frame = source_.stacks[unknown.back()];
      caller = stacks_[unknown.back()] =
          target_.stacks.intern({caller, own(frame.function), own(frame.module)});
    }
    return caller;
  }

  void add_app_slices(std::vector<AppEvent>& events) {
    std::vector<bool> chosen(choice_.slices.size());
    for (const RowId slice : source_.app_slices.slice) chosen[slice] = choice_.slices[slice];
    CpuClocks cpu_clocks(source_);
    std::vector<AppEvent> endings;
    for (const SliceStep& step : steps_of(source_, chosen).list) {
      if (step.ts >= choice_.range.to) break;
      const SliceTrack& track = source_.slice_track(step.slice);
      app::Slice slice{.phase = app::Phase::end, .track = own(track.name), .track_key = step.root};
      if (!step.ends) {
        const SliceDetail detail = detail_of(source_, step.slice);
        slice.phase = is_instant(source_, step.slice) ? app::Phase::instant : app::Phase::begin;
        slice.name = own(source_.slices.name[step.slice]);
        slice.category = own(detail.category);
        slice.args = target_.app_slices.add_args(disguise_.text(detail.args));
        begun_.push_back(step.slice);
      }
      const bool is_set_apart =
          track.name == none && track.utid != none && placement_.is_set_apart(track.utid);
      if (is_set_apart) slice.track = target_.strings.intern(placement_.track_name);
      slice.track_key += placement_.first_track_key;
      const Upid upid = source_.process_of(track);
      Utid utid = track.name == none ? track.utid : writer_of(source_, step.slice);
      if (source_.process_of(utid) != upid) utid = none;
      // How much of its CPU time came before the cut is unknown.
      if (const std::int64_t cpu_time = cpu_clocks.reading_at(step);
          cpu_time >= 0 && !is_set_apart && source_.slices.ts[step.slice] >= choice_.range.from)
        slice.set_cpu_time(cpu_time);
      events.push_back({step.ts, pid_or(source_, upid, no_id), utid == none ? no_id : tid_of(utid), slice});
      if (placement_.closes_slices && !step.ends && source_.slices.dur[step.slice].is_open()) {
        slice.is_loss = true;
        slice.phase = app::Phase::end;
        endings.push_back({source_.last_ts(), events.back().pid, events.back().tid, slice});
      }
    }
    events.insert(events.end(), endings.begin(), endings.end());
  }

  void add_app_counters_and_samples(std::vector<AppEvent>& events) {
    for (RowId row = 0; row < choice_.counters.size(); ++row) {
      const CounterTrack& track = source_.counter_track(row);
      if (!choice_.counters[row] || !track.from_app) continue;
      events.push_back({source_.counters.ts[row], pid_or(source_, track.upid, no_id), no_id,
                        app::Counter{own(track.name), track.cpu, track.real, source_.counters.value[row],
                                     own(track.unit), own(track.description), track.polled}});
    }
    const SampleColumns& samples = source_.samples;
    for (RowId row = 0; row < choice_.samples.size(); ++row) {
      if (!choice_.samples[row]) continue;
      const Thread& thread = source_.threads[samples.utid[row]];
      events.push_back({samples.ts[row], pid_or(source_, thread.upid, no_id), tid_of(samples.utid[row]),
                        app::Sample{own_stack(samples.stack[row]), samples.cpu[row], own(samples.event[row]),
                                    samples.period[row]}});
    }
  }

  void add_frames(std::vector<AppEvent>& events) {
    for (RowId row = 0; row < choice_.surfaces.size(); ++row) {
      if (!choice_.surfaces[row]) continue;
      TimelineFrame frame = source_.frame_timeline[row];
      const Timestamp ts = frame.ts;
      events.push_back({ts, pid_or(source_, std::exchange(frame.upid, none), no_id), no_id,
                        app::frame(static_cast<RowId>(target_.frame_timeline.size()))});
      frame.layer = own(frame.layer);
      frame.ts += placement_.shift;
      if (frame.expected_ts != no_time) frame.expected_ts += placement_.shift;
      target_.frame_timeline.push_back(frame);
    }
  }

  void add_records(const TableSchema& table, const std::vector<RowId>& rows, std::vector<AppEvent>& events) {
    for (const RowId row : rows) {
      AppEvent event;
      std::vector<Cell> cells;
      for (const ColumnSchema& column : table.columns()) {
        if (!column.is_stored()) continue;
        const Meaning& meaning = column.meaning;
        if (meaning.is_free_text()) {
          std::string scratch;
          const Cell text = column.cell(source_, row, scratch);
          cells.emplace_back(
              number_of(target_.strings.intern(disguise_.text(std::get<std::string_view>(text)))));
          continue;
        }
        const std::int64_t number = column.number(source_, row);
        const auto id = static_cast<std::uint32_t>(number);
        if (meaning.role == Role::start) {
          event.ts = number;
        } else if (meaning.role == Role::thread || meaning.role == Role::process) {
          if (id == none) continue;
          if (meaning.role == Role::thread) event.tid = tid_of(id);
          event.pid = pid_or(source_, meaning.role == Role::thread ? source_.process_of(id) : id, no_id);
        } else {
          // Other ids, such as a slice's, are not known until the cut is built.
          cells.push_back(meaning.refers_to.empty()      ? number
                          : meaning.is_pooled()          ? number_of(own(id))
                          : meaning.refers_to == "stack" ? number_of(own_stack(id))
                                                         : Cell());
        }
      }
      event.detail = app::record(target_, table, cells);
      events.push_back(event);
    }
  }

  const Model& source_;
  const Choice& choice_;
  const Disguise& disguise_;
  Model& target_;
  const Placement placement_;
  /// By the source's ids.
  std::vector<StringId> strings_;
  std::vector<StackId> stacks_;
  std::vector<RowId> begun_;
};

}  // namespace zonetrace::trace::exporting
