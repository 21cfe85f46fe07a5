#pragma once

#include <cstdint>
#include <limits>

#include "trace/import/page/encoding.hpp"
#include "trace/model/model.hpp"

// Which column of a page holds which part of the model. The writer and the reader both walk this one list.
// It is a stored format: the numbers of the model's enums are part of it, and so is every name here.
namespace zonetrace::trace::page {

/// What a column's numbers stand for, and which of them a reader accepts. `none` and nullopt are -1.
struct Meaning {
  enum Kind : std::uint8_t {
    number,
    /// Counts from the trace's start.
    time,
    /// Likewise, and never below the row before.
    ordered_time,
    /// A row of `string`.
    string,
    /// One of the table `cpu`.
    cpu,
    /// How many rows further up, or 0 for none.
    earlier_row,
  };
  Kind kind = number;
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  Coding coding = Coding::plain;
};

/// How a Duration ended; its `dur` column holds the length or its bound.
enum class Ending : std::uint8_t { known, open, lost };

namespace means {

inline constexpr Meaning number;
inline constexpr Meaning amount{.least = 0};
inline constexpr Meaning flag{.least = 0, .most = 1};
inline constexpr Meaning time{Meaning::time};
inline constexpr Meaning ordered_time{.kind = Meaning::ordered_time, .coding = Coding::delta};
inline constexpr Meaning string{Meaning::string, 0};
inline constexpr Meaning string_or_none{Meaning::string, -1};
inline constexpr Meaning cpu{Meaning::cpu, 0};
inline constexpr Meaning cpu_or_none{Meaning::cpu, -1};
inline constexpr Meaning earlier_row{Meaning::earlier_row};

constexpr Meaning row_of(std::size_t rows) {
  return {.least = 0, .most = static_cast<std::int64_t>(rows) - 1};
}
constexpr Meaning or_none(Meaning meaning) { return {meaning.kind, -1, meaning.most}; }
template <class Enum>
constexpr Meaning up_to(Enum last) {
  return {.least = 0, .most = static_cast<std::int64_t>(last)};
}

}  // namespace means

/// `column(name, array, meaning)` and `column(name, vector, member, meaning)` write or fill a column; text
/// and durations need no meaning. A table comes before those that point to its rows. What does not fit this
/// list is in model_columns.cpp and in page_reader.cpp.
template <class AnyModel, class Column>
void for_each_column(AnyModel& m, Column&& column) {
  using Fact = std::pair<std::string, std::string>;
  column("metadata.name", m.metadata, &Fact::first);
  column("metadata.value", m.metadata, &Fact::second);
  column("diagnostic.name", m.diagnostics, &Diagnostic::name);
  column("diagnostic.count", m.diagnostics, &Diagnostic::count, means::amount);
  column("diagnostic.harm", m.diagnostics, &Diagnostic::harm, means::flag);
  column("diagnostic.detail", m.diagnostics, &Diagnostic::detail);
  column("diagnostic.advice", m.diagnostics, &Diagnostic::advice);

  column("cpu.id", m.cpus, &Cpu::id, means::row_of(cpu_limit));
  column("cpu.cluster", m.cpus, &Cpu::cluster, means::number);
  column("cpu.class", m.cpus, &Cpu::core_class);
  column("cpu.max_khz", m.cpus, &Cpu::max_khz, means::number);
  column("cpu.stated_facts", m.cpus, &Cpu::stated_facts);

  column("process.pid", m.processes, &Process::pid, means::number);
  column("thread.tid", m.threads, &Thread::tid, means::number);
  const Meaning process = means::or_none(means::row_of(m.processes.size()));
  const Meaning thread = means::row_of(m.threads.size());
  column("process.name", m.processes, &Process::name, means::string_or_none);
  column("process.main_thread", m.processes, &Process::main_thread, means::or_none(thread));
  column("process.first_ts", m.processes, &Process::first_ts, means::time);
  column("process.last_ts", m.processes, &Process::last_ts, means::time);
  column("process.cpu_dur", m.processes, &Process::cpu_dur, means::amount);
  column("thread.name", m.threads, &Thread::name, means::string_or_none);
  column("thread.upid", m.threads, &Thread::upid, process);
  column("thread.first_ts", m.threads, &Thread::first_ts, means::time);
  column("thread.last_ts", m.threads, &Thread::last_ts, means::time);
  column("thread.cpu_dur", m.threads, &Thread::cpu_dur, means::amount);
  column("thread.created", m.threads, &Thread::created, means::flag);
  column("thread.glimpsed", m.threads, &Thread::glimpsed, means::flag);
  column("thread.idle", m.threads, &Thread::idle, means::flag);

  column("event.ts", m.events.ts, means::ordered_time);
  column("event.cpu", m.events.cpu, means::cpu);
  column("event.utid", m.events.utid, means::or_none(thread));
  column("event.target", m.events.target, means::or_none(thread));
  column("event.context", m.events.context, means::up_to(Context::interrupt));
  column("gap.ts", m.loss_marks, &LossMark::ts, means::time);
  column("gap.before", m.loss_marks, &LossMark::before, means::row_of(m.events.ts.size() + 1));
  column("gap.cpu", m.loss_marks, &LossMark::cpu, means::row_of(cpu_limit));
  // A page may lack these, if it was written before they were.
  if (column.has("missing.from")) {
    column("missing.from", m.gaps, &Gap::from, means::time);
    column("missing.to", m.gaps, &Gap::to, means::time);
    column("missing.cpu", m.gaps, &Gap::cpu, means::or_none(means::row_of(cpu_limit)));
    column("missing.reason", m.gaps, &Gap::reason, means::up_to(GapReason::cut));
    column("thread.restated", m.threads, &Thread::restated, means::flag);
    column("thread.lost_cpu", m.threads, &Thread::lost_cpu, means::or_none(means::row_of(cpu_limit)));
    column("refresh.ts", m.stated_refresh, &StatedRefresh::ts, means::time);
    column("refresh.period", m.stated_refresh, &StatedRefresh::period, means::amount);
  }

  column("sched.ts", m.sched.ts, means::ordered_time);
  column("sched.", m.sched.dur);
  column("sched.cpu", m.sched.cpu, means::cpu);
  column("sched.utid", m.sched.utid, thread);
  column("sched.end_state", m.sched.end_state, means::up_to(State::parked));
  column("sched.priority", m.sched.priority, means::number);

  column("state.ts", m.states.ts, means::ordered_time);
  column("state.", m.states.dur);
  column("state.utid", m.states.utid, thread);
  column("state.state", m.states.state, means::up_to(State::parked));
  column("state.detail_kind", m.states.detail_kind, means::up_to(WakerKind::unsure));

  column("lane.kind", m.slice_tracks, &SliceTrack::kind, means::up_to(SliceKind::kernel));
  column("lane.utid", m.slice_tracks, &SliceTrack::utid, means::or_none(thread));
  column("lane.upid", m.slice_tracks, &SliceTrack::upid, process);
  column("lane.cpu", m.slice_tracks, &SliceTrack::cpu, means::cpu_or_none);
  column("lane.track", m.slice_tracks, &SliceTrack::name, means::string_or_none);

  column("slice.ts", m.slices.ts, means::ordered_time);
  const Meaning slice = means::row_of(m.slices.ts.size());
  column("slice.", m.slices.dur);
  column("slice.child_dur", m.slices.child_dur, means::number);
  column("slice.name", m.slices.name, means::string);
  column("slice.lane", m.slices.track, means::row_of(m.slice_tracks.size()));
  column("slice.parent", m.slices.parent, means::earlier_row);
  column("slice.depth", m.slices.depth, slice);
  column("slice_detail.slice", m.app_slices.slice, Meaning{slice.kind, 0, slice.most, Coding::delta});
  column("slice_detail.category", m.app_slices.category, means::string_or_none);
  column("flow.from", m.flows, &Flow::from, Meaning{slice.kind, 0, slice.most, Coding::delta});
  column("flow.to", m.flows, &Flow::to, Meaning{slice.kind, 0, slice.most, Coding::delta});

  column("counter_track.name", m.counter_tracks, &CounterTrack::name, means::string);
  column("counter_track.upid", m.counter_tracks, &CounterTrack::upid, process);
  column("counter_track.cpu", m.counter_tracks, &CounterTrack::cpu, means::cpu_or_none);
  column("counter_track.real", m.counter_tracks, &CounterTrack::real, means::flag);
  column("counter_track.from_app", m.counter_tracks, &CounterTrack::from_app, means::flag);
  column("counter.ts", m.counters.ts, means::ordered_time);
  column("counter.value", m.counters.value, Meaning{.coding = Coding::fixed});
  column("counter.track", m.counters.track, means::row_of(m.counter_tracks.size()));

  column("sample.ts", m.samples.ts, means::ordered_time);
  column("sample.utid", m.samples.utid, thread);
  column("sample.cpu", m.samples.cpu, means::or_none(means::row_of(cpu_limit)));
  column("sample.stack", m.samples.stack, means::or_none(means::row_of(m.stacks.size())));
  column("sample.event", m.samples.event, means::string_or_none);
  column("sample.period", m.samples.period, means::number);

  column("surface.ts", m.frame_timeline, &TimelineFrame::ts, means::time);
  column("surface.", m.frame_timeline, &TimelineFrame::dur);
  column("surface.expected_ts", m.frame_timeline, &TimelineFrame::expected_ts, means::time);
  column("surface.expected_", m.frame_timeline, &TimelineFrame::expected_dur);
  column("surface.upid", m.frame_timeline, &TimelineFrame::upid, process);
  column("surface.layer", m.frame_timeline, &TimelineFrame::layer, means::string_or_none);
  column("surface.token", m.frame_timeline, &TimelineFrame::token, means::number);
  column("surface.display_token", m.frame_timeline, &TimelineFrame::display_token, means::number);
  column("surface.present_type", m.frame_timeline, &TimelineFrame::present_type, means::number);
  column("surface.jank_type", m.frame_timeline, &TimelineFrame::jank_type, means::number);
  if (column.has("surface.on_time_finish")) {
    column("surface.on_time_finish", m.frame_timeline, &TimelineFrame::on_time_finish, means::flag);
    column("surface.gpu_composition", m.frame_timeline, &TimelineFrame::gpu_composition, means::flag);
  }
}

/// A state's `detail` is a CPU, a waker or a function, by the state.
inline Meaning meaning_of_detail(const Model& m, std::size_t row) {
  if (m.states.is_blocked(row)) return means::string_or_none;
  if (m.states.state[row] == State::running) return means::cpu;
  return m.states.state[row] == State::runnable ? means::or_none(means::row_of(m.threads.size()))
                                                : means::number;
}

}  // namespace zonetrace::trace::page
