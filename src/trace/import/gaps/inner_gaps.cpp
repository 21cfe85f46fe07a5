#include "trace/import/builder/per_id.hpp"
#include "trace/import/gaps/steps.hpp"

namespace zonetrace::trace::gaps {
namespace {

/// Between two events, which a coarse clock may give one time.
Gap gap_between(const Model& m, Timestamp from, Timestamp to, CpuId cpu, GapReason reason) {
  return {from, std::min(std::max(to, from + 1), m.last_ts()), cpu, reason};
}

/// From the last event of the sched slice's own thread to the next event on its CPU.
Gap gap_in_sched_slice(const Model& m, RowId sched_row) {
  // Past this, the whole sched slice is taken, so that many CPUs cannot make the search quadratic.
  constexpr std::size_t most_searched = 4096;
  const EventColumns& events = m.events;
  const CpuId cpu = m.sched.cpu[sched_row];
  Interval gap = m.reach_of(m.sched.ts[sched_row], m.sched.dur[sched_row]);
  const std::size_t end = events.ts.started_by(gap.to - 1);
  for (std::size_t row = end; row-- > 0 && end - row < most_searched && events.ts[row] > gap.from;) {
    if (events.cpu[row] == cpu)
      (events.utid[row] == m.sched.utid[sched_row] ? gap.from : gap.to) = events.ts[row];
  }
  return gap_between(m, gap.from, gap.to, cpu, GapReason::missing_switch);
}

/// True if every switch is to or from one thread or process, whose own sched slices are all whole.
bool turns_on_one_program(const Model& m) {
  const SchedColumns& sched = m.sched;
  const auto program_of = [&](RowId sched_row) {
    const Upid upid = m.process_of(sched.utid[sched_row]);
    return std::pair(upid, upid == none ? sched.utid[sched_row] : none);
  };
  // The switch that shows a break is one to a thread that is followed.
  const auto broken =
      static_cast<RowId>(std::ranges::find_if(sched.dur, &Duration::is_lost) - sched.dur.begin());
  RowId followed = broken + 1;
  while (followed < sched.ts.size() && sched.cpu[followed] != sched.cpu[broken]) ++followed;
  if (followed >= sched.ts.size() || m.threads[sched.utid[followed]].idle) return false;
  std::vector<bool> holds_another(cpu_limit);
  for (RowId sched_row = 0; sched_row < sched.ts.size(); ++sched_row) {
    const bool is_another = program_of(sched_row) != program_of(followed);
    if (is_another ? holds_another[sched.cpu[sched_row]] : sched.dur[sched_row].is_lost()) return false;
    holds_another[sched.cpu[sched_row]] = is_another;
  }
  return true;
}

}  // namespace

std::vector<Gap> marked_gaps(const Model& m) {
  struct CpuState {
    Timestamp last_ts = no_time;
    bool in_gap = false;
  };
  std::vector<Gap> found;
  if (m.loss_marks.empty() || m.events.ts.empty()) return found;
  PerId<CpuState> cpus;
  const auto end_gap = [&](CpuId cpu, Timestamp ts) {
    if (!std::exchange(cpus[cpu].in_gap, false)) return;
    const Timestamp last = cpus[cpu].last_ts;
    if (last != no_time) {
      found.push_back(gap_between(m, last, ts, cpu, GapReason::lost_events));
    } else if (ts > m.first_ts()) {
      found.push_back({m.first_ts(), ts, cpu, GapReason::late_start});
    }
  };
  auto mark = m.loss_marks.begin();
  for (RowId row = 0;; ++row) {
    for (; mark != m.loss_marks.end() && mark->before <= row; ++mark) cpus[mark->cpu].in_gap = true;
    if (row == m.events.ts.size()) break;
    end_gap(m.events.cpu[row], m.events.ts[row]);
    cpus[m.events.cpu[row]].last_ts = m.events.ts[row];
  }
  for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) end_gap(static_cast<CpuId>(cpu), m.last_ts());
  return found;
}

// The kernel loses whole pages, of dozens of switches each. Chains that break more often than that were
// filtered by thread, as `trace-cmd record -F` and grep do.
bool follows_some_threads(const Model& m) {
  constexpr std::int64_t most_by_chance = 8;
  constexpr std::int64_t fewest_switches_between_losses = 20;
  const auto breaks = std::ranges::find(m.diagnostics, "sched_gaps", &Diagnostic::name);
  if (m.fact("scope") == "command") return true;
  if (breaks == m.diagnostics.end()) return false;
  return breaks->count > std::max<std::int64_t>(most_by_chance,
                                                std::ssize(m.sched.ts) / fewest_switches_between_losses) ||
         turns_on_one_program(m);
}

std::vector<Gap> missing_switches(const Model& m) {
  std::vector<Gap> found;
  if (!m.has_diagnostic("sched_gaps")) return found;
  for (RowId sched_row = 0; sched_row < m.sched.dur.size(); ++sched_row) {
    if (!m.sched.dur[sched_row].is_lost()) continue;
    // A mark of loss ends a sched slice at the time of the event before it, which is where its gap may begin.
    Interval span = m.reach_of(m.sched.ts[sched_row], m.sched.dur[sched_row]);
    ++span.to;
    if (!m.gap_index.first_on(m.sched.cpu[sched_row], span))
      found.push_back(gap_in_sched_slice(m, sched_row));
  }
  return found;
}

}  // namespace zonetrace::trace::gaps
