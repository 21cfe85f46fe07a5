#include <algorithm>

#include "trace/import/gaps/gaps.hpp"

namespace zonetrace::trace {
namespace {

/// In 170,000 runs of threads on phones and PCs, a trip to another CPU and back fitted into this 6 times.
constexpr std::int64_t quickest_trip = 50'000;

/// True if `span` ends so soon after the gap begins that nothing can have come and gone in it.
bool only_grazes(Interval span, Interval gap) {
  return span.from < gap.from && span.to < gap.to && span.within(gap).length() < quickest_trip;
}

/// Finds the first gap that overlaps each of a series of spans, whose starts ascend. Most rows are far from
/// any gap, and cost two comparisons.
class GapCursor {
 public:
  using Find = std::optional<Interval> (GapIndex::*)(Interval) const;

  GapCursor(const Model& model, Find find) : model_(model), find_(find) {}

  std::optional<Interval> first_in(Interval span) {
    if (span.from >= next_.to) [[unlikely]] {
      next_ = (model_.gap_index.*find_)({span.from, INT64_MAX}).value_or(Interval{INT64_MAX, INT64_MAX});
    }
    return span.to > next_.from && span.length() > 0 ? std::optional(next_) : std::nullopt;
  }

 private:
  const Model& model_;
  const Find find_;
  Interval next_{no_time, no_time};
};

void invalidate_sched_slices(Model& m) {
  SchedColumns& sched = m.sched;
  GapCursor gaps(m, &GapIndex::first_in);
  for (RowId row = 0; row < sched.ts.size(); ++row) {
    const Interval span = m.reach_of(sched.ts[row], sched.dur[row]);
    if (!gaps.first_in(span) || !m.gap_index.first_on(sched.cpu[row], span)) continue;
    if (sched.dur[row].is_known()) {
      Thread& thread = m.threads[sched.utid[row]];
      // A damaged page may state a total that is less than its sched slices.
      const auto take_from = [&](std::int64_t& total) { total -= std::min(total, span.length()); };
      take_from(thread.cpu_dur);
      if (thread.upid != none) take_from(m.processes[thread.upid].cpu_dur);
    }
    sched.dur[row] = Duration::at_most(span.length());
    sched.end_state[row] = State::unknown;
  }
}

/// A wait that ended on the CPU which the thread last ran on.
bool comes_back_to_its_cpu(const StateColumns& states, RowId wait) {
  const auto nearest_run = [&](int step) {
    constexpr int most_searched = 4096;
    RowId row = wait;
    for (int searched = 0; searched < most_searched && (row += step) < states.ts.size(); ++searched) {
      if (states.utid[row] == states.utid[wait] && states.state[row] == State::running)
        return states.cpu(row);
    }
    return none;
  };
  return waits_for_cpu(states.state[wait]) && states.dur[wait].is_known() && nearest_run(1) != none &&
         nearest_run(1) == nearest_run(-1);
}

/// From 6.12, Android's kernels have a thread log why it blocks, just after its switch (__schedule in
/// kernel/sched/core.c).
bool logged_own_reason(const Model& m, RowId wait, Timestamp by) {
  constexpr std::size_t most_searched = 64;
  const EventColumns& events = m.events;
  const StringId reason = m.event_names.find("sched_blocked_reason");
  const StringId change = m.event_names.find("sched_switch");
  const std::size_t first = events.ts.started_by(m.states.ts[wait] - 1);
  bool has_left = false;
  for (std::size_t row = first; row < std::min(first + most_searched, events.ts.size()); ++row) {
    if (events.ts[row] > by) break;
    if (events.utid[row] != m.states.utid[wait]) continue;
    // Before its switch, on an older kernel, it may have logged the reason of a thread that it woke.
    if (has_left) return events.kind[row] == reason;
    has_left = events.kind[row] == change;
  }
  return false;
}

/// For each thread, in time order, when it may have done anything.
using Unseen = std::vector<std::vector<Interval>>;

// A thread that is not seen running elsewhere may have run on the gap's CPU, and gone back to sleep.
Unseen invalidate_states(Model& m) {
  StateColumns& states = m.states;
  Unseen unseen(m.threads.size(), {{m.first_ts(), m.last_ts()}});
  std::vector<bool> has_state(m.threads.size());
  GapCursor gaps(m, &GapIndex::first_in);
  for (RowId row = 0; row < states.ts.size(); ++row) {
    const Utid utid = states.utid[row];
    if (!has_state[utid]) [[unlikely]] {
      has_state[utid] = true;
      unseen[utid].front().to = states.ts[row];
    }
    Interval span = m.reach_of(states.ts[row], states.dur[row]);
    const State state = states.state[row];
    if (states.dur[row].is_lost() && state == State::running) [[unlikely]] {
      // The builder lets go of it where the loss is marked, and it is unseen until its next state.
      span.to = m.last_ts();
    } else {
      const auto gap = gaps.first_in(span);
      if (unseen[utid].back().to > span.from) [[unlikely]] {
        unseen[utid].back().to = span.from;
      }
      if (!gap) [[likely]] {
        continue;
      }
      const bool has_exited = states.dur[row].is_open() && (state == State::dead || state == State::zombie);
      if (state == State::running
              ? !m.gap_index.first_on(states.cpu(row), span)
              : has_exited || (only_grazes(span, *gap) && comes_back_to_its_cpu(states, row)))
        continue;
      states.dur[row] = Duration::at_most(span.length());
      // A reason that was logged at the wake-up may be that of a later sleep.
      if (states.io_wait(row) != IoWait::unknown && !logged_own_reason(m, row, gap->from))
        std::tie(states.detail[row], states.detail_kind[row]) = std::pair(none, 0);
    }
    unseen[utid].back().to = std::min(unseen[utid].back().to, span.from);
    unseen[utid].push_back(span);
  }
  for (std::vector<Interval>& spans : unseen)
    std::erase_if(spans, [&](Interval span) { return !m.gap_index.first_hiding_all(span); });
  return unseen;
}

/// Where the first stretch ends in which a marker of this slice, or of another on its stack, may be missing.
std::optional<Timestamp> end_of_first_loss(const Model& m, const Unseen& unseen, RowId slice, Interval span,
                                           Interval first_gap) {
  const SliceTrack& track = m.slice_track(slice);
  if (track.cpu != none) {
    const auto gap = m.gap_index.first_on(track.cpu, span);
    return gap ? std::optional(gap->to) : std::nullopt;
  }
  // Any thread may have ended an async slice, and begun another with its cookie.
  if (track.utid == none)
    return m.slices.dur[slice].is_known() && only_grazes(span, first_gap) ? std::nullopt
                                                                          : std::optional(first_gap.to);
  const std::vector<Interval>& spans = unseen[track.utid];
  for (auto at = std::ranges::partition_point(spans, [&](Interval one) { return one.to <= span.from; });
       at != spans.end() && at->from < span.to; ++at) {
    if (const auto gap = m.gap_index.first_hiding_all(at->within(span))) return std::min(gap->to, at->to);
  }
  return std::nullopt;
}

void invalidate_slices(Model& m, const Unseen& unseen) {
  SliceColumns& slices = m.slices;
  GapCursor gaps(m, &GapIndex::first_hiding_all);
  bool has_orphans = false;
  for (RowId row = 0; row < slices.ts.size(); ++row) {
    const Interval span = m.reach_of(slices.ts[row], slices.dur[row]);
    // What begins after its parent was lost may well have no parent.
    if (const RowId parent = slices.parent[row];
        parent != none && slices.dur[parent].is_lost() &&
        slices.ts[parent] + slices.dur[parent].extent() <= span.from &&
        m.gap_index.first_hiding_all({slices.ts[parent], span.from})) [[unlikely]] {
      slices.parent[row] = none;
      has_orphans = true;
    }
    const auto gap = gaps.first_in(span);
    // A program's own events do not pass through the kernel's buffers.
    if (!gap || std::ranges::binary_search(m.app_slices.slice, row)) continue;
    if (const auto end = end_of_first_loss(m, unseen, row, span, *gap))
      slices.dur[row] = Duration::at_most(std::min(*end, span.to) - span.from);
  }
  for (RowId row = 0; has_orphans && row < slices.ts.size(); ++row)
    slices.depth.lower(row, slices.parent[row] == none ? 0 : slices.depth[slices.parent[row]] + 1);
}

}  // namespace

void invalidate_rows(Model& m) {
  invalidate_sched_slices(m);
  invalidate_slices(m, invalidate_states(m));
}

}  // namespace zonetrace::trace
