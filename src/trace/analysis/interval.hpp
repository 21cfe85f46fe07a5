#pragma once

#include <algorithm>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Not idle, and followed all through the trace.
inline bool is_measured(const Thread& thread) { return !thread.idle && !thread.partly_traced; }

inline std::string_view thread_name(const Model& m, Utid utid) {
  return utid == none || m.threads[utid].name == none ? "" : m.strings[m.threads[utid].name];
}

inline std::size_t cpu_slots(const Model& m) { return m.cpus.empty() ? 0 : m.cpus.back().id + 1U; }

inline Interval reach_of_slice(const Model& m, RowId slice) {
  return m.reach_of(m.slices.ts[slice], m.slices.dur[slice]);
}

/// The slice's thread. For one of a whole process, the thread that ended or began it; `none` for an
/// interrupt.
inline Utid worker_of(const Model& m, RowId slice) {
  return m.slice_track(slice).utid != none ? m.slice_track(slice).utid : m.async_threads.find(slice);
}

// The known part of a row is the time for which it certainly lasted: all of it, its time so far if it never
// ended, or the time before the gap that hides its end. A mark of loss may end a row just where its gap
// begins.

inline Interval known_part_of_sched(const Model& m, RowId row) {
  const Interval span = m.reach_of(m.sched.ts[row], m.sched.dur[row]);
  if (!m.sched.dur[row].is_lost()) return span;
  return before(m.gap_index.first_on(m.sched.cpu[row], {span.from, span.to + 1}).value_or(span), span);
}

inline Interval known_part_of_state(const Model& m, RowId row) {
  const Interval span = m.reach_of(m.states.ts[row], m.states.dur[row]);
  if (!m.states.dur[row].is_lost()) return span;
  const Interval reach{span.from, span.to + 1};
  const std::uint32_t cpu = m.states.cpu(row);
  return before((cpu == none ? m.gap_index.first_in(reach) : m.gap_index.first_on(cpu, reach)).value_or(span),
                span);
}

inline Interval known_part_of_slice(const Model& m, RowId slice) {
  const Interval span = reach_of_slice(m, slice);
  if (!m.slices.dur[slice].is_lost()) return span;
  // With no gap, it is what a cut kept of a slice; or kernel work whose end was never logged.
  const bool was_cut = m.slice_track(slice).kind != SliceKind::kernel && !m.fact("cut").empty();
  return before(m.gap_index.first_hiding_all(span).value_or(was_cut ? Interval{span.to, span.to} : span),
                span);
}

/// The trace holds all that was recorded of it, whether or not it had ended by then.
inline bool is_whole_so_far(const Model& m, RowId slice) {
  return m.slices.dur[slice].is_known() || (m.slices.dur[slice].is_open() && m.fact("cut").empty());
}

/// A cut holds only a part of it, or of the frame or start that it belongs to.
inline bool is_clipped(const Model& m, RowId slice) {
  const Duration dur = m.slices.dur[slice];
  if (dur.is_known() || m.fact("cut").empty()) return false;
  return (m.slices.ts[slice] == m.first_ts() && m.has_diagnostic("clipped_slices")) ||
         (dur.is_lost() && !m.gap_index.first_hiding_all(reach_of_slice(m, slice)));
}

}  // namespace zonetrace::trace
