#include "trace/import/gaps/gaps.hpp"

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/per_id.hpp"

namespace zonetrace::trace {
namespace {

void index_gaps(Model& m) {
  std::ranges::sort(m.gaps, {},
                    [](const Gap& gap) { return std::tuple(gap.from, gap.cpu, gap.to, gap.reason); });
  m.gap_index = GapIndex(m.gaps);
}

/// A converted file states its gaps exactly, and its events, which may be fewer, show the same ones again.
void add_new_gaps(Model& m, const std::vector<Gap>& found) {
  if (found.empty()) return;
  // Any gap explains a missing switch. Other evidence stands beside a gap of another kind.
  const bool any_explains = found.front().reason == GapReason::missing_switch;
  const auto kind_of = [&](const Gap& gap) { return any_explains ? GapReason::missing_switch : gap.reason; };
  std::set<std::tuple<GapReason, std::uint32_t, Timestamp, Timestamp>> known;
  for (const Gap& gap : m.gaps) known.emplace(kind_of(gap), gap.cpu, gap.from, gap.to);
  for (const Gap& gap : found) {
    const auto holds_one_of = [&](std::uint32_t cpu) {
      const auto next = known.lower_bound({kind_of(gap), cpu, gap.from, 0});
      return next != known.end() && *next < std::tuple(kind_of(gap), cpu, INT64_MAX, INT64_MAX) &&
             std::get<3>(*next) <= gap.to;
    };
    if (!holds_one_of(gap.cpu) && !holds_one_of(none)) m.gaps.push_back(gap);
  }
  index_gaps(m);
}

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

/// From the event before each of the recorder's marks to the next one on its CPU.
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

/// True if the others come and go unseen. The kernel loses whole pages, of dozens of switches each. Chains
/// that break more often than that were filtered by thread, as `trace-cmd record -F` and grep do.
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

/// Where a thread left a CPU that another was thought to hold.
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

/// For the gaps that no recorder announces.
void report_gaps(Model& m) {
  const auto report = [&](GapReason reason, const std::string& name, std::string_view detail,
                          const std::string& advice) {
    std::set<std::uint32_t> cpus;
    std::int64_t count = 0;
    std::int64_t longest = 0;
    for (const Gap& gap : m.gaps) {
      if (gap.reason != reason) continue;
      cpus.insert(gap.cpu);
      longest = std::max(longest, gap.span().length());
      ++count;
    }
    if (count == 0 || m.has_diagnostic(name)) return;
    const std::string length = (count == 1 ? "" : "up to ") + text::format_duration(longest);
    const std::string where = fmt::format("CPU{} {}", cpus.size() == 1 ? "" : "s", fmt::join(cpus, ", "));
    const std::string words =
        fmt::format(fmt::runtime(detail), fmt::arg("cpus", where), fmt::arg("length", length),
                    fmt::arg("dumps", text::format_count(count + 1, "dump")));
    m.add_diagnostic({name, count, Harm::answers_may_be_wrong, words, advice});
  };
  const std::string larger_buffer = "Record with a larger buffer, or for less time.";
  if (!m.has_diagnostic("truncated") && !m.has_diagnostic("discarded_chunks"))
    report(GapReason::early_stop, "stopped_cpus", "the events of {cpus} stop {length} before the others",
           larger_buffer);
  if (!m.has_diagnostic("lost_events") && !m.has_diagnostic("overwritten_chunks"))
    report(GapReason::late_start, "late_cpus", "the events of {cpus} start {length} after the others",
           larger_buffer);
  report(GapReason::between_dumps, "holes",
         "the file is {dumps} in a row, and nothing was recorded for {length} between them",
         "Perfetto and 'zonetrace record' record without a pause.");
}

void report_unfinished_slices(Model& m) {
  const std::int64_t count =
      std::ranges::count_if(m.slices.dur, [](Duration dur) { return !dur.is_known(); });
  const auto stated = std::ranges::find(m.diagnostics, "unfinished_slices", &Diagnostic::name);
  if (stated != m.diagnostics.end() && stated->count == count) return;
  std::erase_if(m.diagnostics, [](const Diagnostic& old) { return old.name == "unfinished_slices"; });
  const bool are_natural = m.gaps.empty() && m.fact("cut").empty();
  m.add_diagnostic(
      {"unfinished_slices", count, Harm::harmless,
       text::format_count(count, "slice") +
           (are_natural ? " with no end, and so no duration, which is normal where a recording stops"
                        : " with no duration, for crossing a gap or an end of the trace")});
}

}  // namespace

void settle_gaps(Model& m) {
  std::erase_if(m.gaps, [&](const Gap& gap) {
    return gap.from > gap.to || gap.from > m.last_ts() || gap.to < m.first_ts();
  });
  for (Gap& gap : m.gaps)
    std::tie(gap.from, gap.to) = std::pair(std::max(gap.from, m.first_ts()), std::min(gap.to, m.last_ts()));
  index_gaps(m);
  add_new_gaps(m, marked_gaps(m));
  if (!follows_some_threads(m)) {
    add_new_gaps(m, missing_switches(m));
    add_new_gaps(m, silent_edges(m));
  }
  if (!m.gaps.empty()) invalidate_rows(m);
  report_gaps(m);
  report_unfinished_slices(m);
}

}  // namespace zonetrace::trace
