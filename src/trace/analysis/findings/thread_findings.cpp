#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "trace/analysis/findings/finding.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

std::string why_command(const Model& m, Utid utid, const Trouble& trouble) {
  return fmt::format("zonetrace why FILE --thread {} {}", m.threads[utid].tid, trouble.range());
}

/// The priority that each thread last ran at, at any time.
class Priorities {
 public:
  explicit Priorities(const Model& m)
      : model_(m),
        stays_(m.sched.ts.size(), m.threads.size(), [&](RowId row) { return m.sched.utid[row]; }) {}

  /// Before its first stay, that of the first. Empty if it has none, or a gap lies between.
  std::optional<int> at(Utid utid, Timestamp ts) const {
    const Rows stays = stays_[utid];
    if (stays.empty()) return std::nullopt;
    const RowId stay = stays[std::max<std::size_t>(started_by(stays, model_.sched.ts, ts), 1) - 1];
    const auto [from, to] = std::minmax({model_.sched.ts[stay], ts});
    if (model_.gap_index.first_in({from, to})) return std::nullopt;
    return model_.sched.priority[stay];
  }

  /// Larger numbers are less urgent.
  static constexpr int normal = 120;

 private:
  const Model& model_;
  RowsByKey stays_;
};

}  // namespace

Findings long_waits(Selector& selector) {
  const Model& m = selector.model();
  const Priorities priorities(m);
  // A CPU that logs nothing more may have stopped unnoticed, and may have run a thread that seems still to
  // wait. Markers do not count, since some formats keep no CPU for them.
  const std::array markers{m.event_names.find("tracing_mark_write"), m.event_names.find("print")};
  std::vector<Timestamp> last_events(cpu_slots(m), m.last_ts());
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (std::ranges::count(markers, m.events.kind[row]) == 0)
      last_events[m.events.cpu[row]] = m.events.ts[row];
  }
  const Timestamp all_heard_until =
      last_events.empty() ? m.last_ts() : *std::ranges::min_element(last_events);
  std::map<Utid, Trouble> threads;
  for (const RowId row : select_states(selector)) {
    if (!waits_for_cpu(m.states.state[row]) || !is_measured(m.threads[m.states.utid[row]])) continue;
    Interval span = known_part_of_state(m, row);
    if (!m.states.dur[row].is_known()) span.to = std::min(span.to, all_heard_until);
    if (span.length() < least_cost) continue;
    // A background thread has asked to wait.
    if (const auto priority = priorities.at(m.states.utid[row], span.to);
        priority && priority <= Priorities::normal)
      threads[m.states.utid[row]].add(span, span.length());
  }
  Findings findings;
  for (const auto& [utid, trouble] : threads) {
    findings.push_back({"long_wait",
                        trouble.cost,
                        fmt::format("{} had {} for a CPU, the longest {}", describe_thread(m, utid),
                                    text::format_count(trouble.count, "long wait"),
                                    text::format_duration(trouble.worst_cost)),
                        why_command(m, utid, trouble),
                        {trouble.worst, utid}});
  }
  return findings;
}

Findings main_threads_in_io(Selector& selector) {
  const Model& m = selector.model();
  // A kernel thread is alone in its process, and waiting for a disk may be its job.
  std::vector<bool> is_program(m.processes.size());
  for (const Thread& thread : m.threads) {
    if (thread.upid != none && thread.tid != m.processes[thread.upid].pid) is_program[thread.upid] = true;
  }
  for (const SliceTrack& track : m.slice_tracks) {
    if (track.kind == SliceKind::thread && m.process_of(track) != none)
      is_program[m.process_of(track)] = true;
  }
  // A kernel that logs no reasons shows I/O as any other blocking.
  const bool has_reasons = m.event_names.find("sched_blocked_reason") != none;
  std::map<Utid, Trouble> threads;
  for (const RowId row : select_states(selector)) {
    const Utid utid = m.states.utid[row];
    if (m.states.state[row] != State::uninterruptible ||
        (has_reasons && m.states.io_wait(row) != IoWait::yes) || m.threads[utid].glimpsed ||
        !m.states.dur[row].is_known())
      continue;
    const Upid upid = m.process_of(utid);
    if (upid == none || !is_program[upid] || m.processes[upid].main_thread != utid) continue;
    threads[utid].add(m.reach_of(m.states.ts[row], m.states.dur[row]), m.states.dur[row].extent());
  }

  Findings findings;
  for (const auto& [utid, trouble] : threads) {
    findings.push_back({"main_thread_io",
                        trouble.cost,
                        fmt::format("the main thread {} {} {}", describe_thread(m, utid),
                                    has_reasons ? "waited for I/O" : "was blocked, perhaps in I/O,",
                                    text::format_count(trouble.count, "time")),
                        why_command(m, utid, trouble),
                        {trouble.worst, utid}});
  }
  return findings;
}

// Only sleep inside a slice counts: outside one, a thread may just have nothing to do.
Findings priority_inversions(Explainer& explainer, const Selector& selector) {
  const Model& m = selector.model();
  const Priorities priorities(m);
  std::map<std::pair<Utid, Utid>, Trouble> pairs;
  std::vector<Share> shares;
  for (const SliceTrack& track : m.slice_tracks) {
    if (track.kind != SliceKind::thread || !selector.thread_passes(track.utid)) continue;
    const Interval range = Interval{selector.from(), selector.to()}.within({m.first_ts(), m.last_ts()});
    explainer.for_each_segment(track.utid, range, [&](const Segment& segment, Interval part) {
      const Utid awaited = explainer.reason(segment.reason).awaited();
      if (segment.slice == none || awaited == none || m.threads[awaited].glimpsed ||
          part.length() < one_millisecond)
        return;
      const auto own = priorities.at(track.utid, part.from);
      if (!own || priorities.at(awaited, part.from) <= own) return;
      std::int64_t held_back = 0;
      shares.clear();
      explainer.explain(awaited, {&part, 1}, shares);
      for (const Share& share : shares) {
        if (explainer.reason(share.reason).circumstance == Circumstance::cpu_held) held_back += share.dur;
      }
      if (held_back >= one_millisecond) pairs[{track.utid, awaited}].add(part, held_back);
    });
  }
  Findings findings;
  for (const auto& [threads, trouble] : pairs) {
    findings.push_back({"priority_inversion",
                        trouble.cost,
                        fmt::format("{} waited for the less urgent {}, which others kept off the CPU",
                                    describe_thread(m, threads.first), describe_thread(m, threads.second)),
                        why_command(m, threads.first, trouble),
                        {trouble.worst, threads.first}});
  }
  return findings;
}

}  // namespace zonetrace::trace
