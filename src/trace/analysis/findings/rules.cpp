// What makes each kind of finding. A new one is a function here, and a line in the list at the end.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "runtime/profile/measures.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

/// The times that one problem came up.
struct Occurrences {
  std::int64_t cost = 0;
  std::int64_t count = 0;
  std::int64_t worst_cost = -1;
  Interval worst;

  void add(Interval when, std::int64_t its_cost) {
    profiles::add_to(cost, its_cost);
    ++count;
    if (its_cost > worst_cost) std::tie(worst_cost, worst) = std::pair(its_cost, when);
  }
  std::string range() const {
    return "--from " + text::format_timestamp(worst.from) + " --to " + text::format_timestamp(worst.to);
  }
};

Finding thread_finding(const Model& m, Utid utid, const Occurrences& seen, std::string detail) {
  return {.cost = seen.cost,
          .detail = std::move(detail),
          .command = fmt::format("zonetrace why FILE --thread {} {}", m.threads[utid].tid, seen.range()),
          .worst = {seen.worst, utid}};
}

/// The priority that a thread last ran at; before its first sched slice, that of the first. Empty if it has
/// none, or a gap lies between.
std::optional<int> priority_at(const Model& m, Rows sched, Timestamp ts) {
  if (sched.empty()) return std::nullopt;
  const RowId row = sched[std::max<std::size_t>(started_by(sched, m.sched.ts, ts), 1) - 1];
  const auto [from, to] = std::minmax({m.sched.ts[row], ts});
  if (m.gap_index.first_in({from, to})) return std::nullopt;
  return m.sched.priority[row];
}

Findings long_waits(Explainer&, Selector& selector) {
  // Larger numbers are less urgent.
  constexpr int normal_priority = 120;
  const Model& m = selector.model();
  const RowsByKey sched(m.sched.utid, m.threads.size());
  // A CPU that logs nothing more may have stopped unnoticed, and may have run a thread that seems still to
  // wait. Markers do not count, since some formats keep no CPU for them.
  const std::array markers{m.event_names.find("tracing_mark_write"), m.event_names.find("print")};
  std::vector<Timestamp> last_events(cpu_slots(m), m.last_ts());
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (std::ranges::count(markers, m.events.kind[row]) == 0)
      last_events[m.events.cpu[row]] = m.events.ts[row];
  }
  const Timestamp all_logged_until = last_events.empty() ? m.last_ts() : std::ranges::min(last_events);
  std::map<Utid, Occurrences> threads;
  for (const RowId row : select_states(selector)) {
    if (!waits_for_cpu(m.states.state[row]) || !is_measured(m.threads[m.states.utid[row]])) continue;
    Interval span = known_part_of_state(m, row);
    if (!m.states.dur[row].is_known()) span.to = std::min(span.to, all_logged_until);
    if (span.length() < least_cost) continue;
    // A background thread has asked to wait.
    if (const auto priority = priority_at(m, sched[m.states.utid[row]], span.to);
        priority && priority <= normal_priority)
      threads[m.states.utid[row]].add(span, span.length());
  }
  Findings findings;
  for (const auto& [utid, seen] : threads) {
    findings.push_back(thread_finding(
        m, utid, seen,
        fmt::format("{} had {} for a CPU, the longest {}", describe_thread(m, utid),
                    text::format_count(seen.count, "long wait"), text::format_duration(seen.worst_cost))));
  }
  return findings;
}

Findings main_threads_in_io(Explainer&, Selector& selector) {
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
  const bool has_reasons = m.has_event("sched_blocked_reason");
  std::map<Utid, Occurrences> threads;
  for (const RowId row : select_states(selector)) {
    const Utid utid = m.states.utid[row];
    if (m.states.state[row] != State::uninterruptible ||
        (has_reasons && m.states.io_wait(row) != IoWait::yes) || m.threads[utid].partly_traced ||
        !m.states.dur[row].is_known())
      continue;
    const Upid upid = m.process_of(utid);
    if (upid == none || !is_program[upid] || m.processes[upid].main_thread != utid) continue;
    threads[utid].add(m.reach_of(m.states.ts[row], m.states.dur[row]), m.states.dur[row].extent());
  }

  Findings findings;
  for (const auto& [utid, seen] : threads) {
    findings.push_back(
        thread_finding(m, utid, seen,
                       fmt::format("{} {} {}", describe_thread(m, utid),
                                   has_reasons ? "waited for I/O" : "was blocked, perhaps in I/O,",
                                   text::format_count(seen.count, "time"))));
  }
  return findings;
}

// Only sleep inside a slice counts: outside one, a thread may just have nothing to do.
Findings priority_inversions(Explainer& explainer, Selector& selector) {
  const Model& m = selector.model();
  const RowsByKey sched(m.sched.utid, m.threads.size());
  std::map<std::pair<Utid, Utid>, Occurrences> pairs;
  for (const SliceTrack& track : m.slice_tracks) {
    if (track.kind != SliceKind::thread || !selector.thread_passes(track.utid)) continue;
    explainer.for_each_segment(
        track.utid, selector.range_in_trace(), [&](const Segment& segment, Interval part) {
          const Utid awaited = explainer.reason(segment.reason).awaited();
          if (segment.slice == none || awaited == none || m.threads[awaited].partly_traced ||
              part.length() < one_millisecond)
            return;
          const auto own = priority_at(m, sched[track.utid], part.from);
          if (!own || priority_at(m, sched[awaited], part.from) <= own) return;
          std::int64_t held_back = 0;
          for (const Share& share : explainer.explain(awaited, {&part, 1})) {
            if (explainer.reason(share.reason).circumstance == &circumstances::cpu_held)
              held_back += share.dur;
          }
          if (held_back >= one_millisecond) pairs[{track.utid, awaited}].add(part, held_back);
        });
  }
  Findings findings;
  for (const auto& [threads, seen] : pairs) {
    findings.push_back(
        thread_finding(m, threads.first, seen,
                       fmt::format("{} waited for the less urgent {}, which others kept off the CPU",
                                   describe_thread(m, threads.first), describe_thread(m, threads.second))));
  }
  return findings;
}

/// The cost is the time that the work done under the cap would have saved at full speed.
Findings capped_frequencies(Explainer&, Selector& selector) {
  const Model& m = selector.model();
  const RowsByKey limits = samples_by_cpu(m, "cpu_max_frequency_limit");
  // The kernel logs a limit for one CPU of each cluster (drivers/cpufreq/cpufreq.c, cpufreq_set_policy).
  std::vector<std::uint32_t> logged_as(cpu_slots(m), none);
  std::vector<std::int64_t> full_speed(cpu_slots(m));
  for (const Cpu& logger : m.cpus) {
    if (limits[logger.id].empty()) continue;
    for (const RowId row : limits[logger.id])
      full_speed[logger.id] = std::max(full_speed[logger.id], m.counters.value[row]);
    full_speed[logger.id] = std::max(full_speed[logger.id], logger.max_khz.value_or(0));
    for (const Cpu& cpu : m.cpus) {
      if (cpu.id == logger.id || (cpu.cluster && cpu.cluster == logger.cluster && limits[cpu.id].empty()))
        logged_as[cpu.id] = logger.id;
    }
  }
  std::map<std::uint32_t, std::pair<Occurrences, std::int64_t>> capped;
  for (const RowId row : select_sched(selector)) {
    const std::uint32_t cpu = logged_as[m.sched.cpu[row]];
    if (cpu == none || !is_measured(m.threads[m.sched.utid[row]])) continue;
    for_each_value(m, limits[cpu], known_part_of_sched(m, row).within({selector.from(), selector.to()}),
                   [&](std::int64_t khz, Interval part) {
                     if (khz >= full_speed[cpu] || khz <= 0) return;
                     auto& [seen, lowest] = capped.try_emplace(cpu, Occurrences(), khz).first->second;
                     const double slower =
                         1 - static_cast<double>(khz) / static_cast<double>(full_speed[cpu]);
                     seen.add(part, static_cast<std::int64_t>(static_cast<double>(part.length()) * slower));
                     lowest = std::min(lowest, khz);
                   });
  }
  Findings findings;
  for (const auto& [cpu, cap] : capped) {
    findings.push_back(
        {.cost = cap.first.cost,
         .detail = fmt::format(
             "the clock of CPU {} and its cluster was capped as low as {} of {} MHz while it had work", cpu,
             cap.second / 1000, full_speed[cpu] / 1000),
         .command = fmt::format(
             "zonetrace counters FILE --name cpu_max_frequency_limit --name cpufreq --cpu {}", cpu),
         .worst = {.span = cap.first.worst, .cpu = cpu}});
  }
  return findings;
}

Findings interrupt_storms(Explainer&, Selector& selector) {
  constexpr std::int64_t window = 100 * one_millisecond;
  constexpr std::int64_t stormy_time = window / 10;
  constexpr std::int64_t stormy_count = 1000;
  const Model& m = selector.model();
  // Windows count from the clock's zero, so that a cut has the same ones.
  std::map<std::tuple<std::uint32_t, std::string_view, std::int64_t>, Occurrences> windows;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    const std::uint32_t cpu = m.slice_track(slice).cpu;
    const Duration dur = m.slices.dur[slice];
    if (cpu == none || !dur.is_known() || !selector.cpu_passes(cpu) ||
        !selector.time_passes(m.slices.ts[slice]))
      continue;
    windows[{cpu, m.strings[m.slices.name[slice]], m.slices.ts[slice] / window}].add({}, dur.extent());
  }
  std::map<std::pair<std::uint32_t, std::string_view>, std::pair<Occurrences, std::int64_t>> storms;
  for (const auto& [key, busy] : windows) {
    if (busy.cost < stormy_time && busy.count < stormy_count) continue;
    const Timestamp from = std::get<2>(key) * window;
    auto& [seen, count] = storms[{std::get<0>(key), std::get<1>(key)}];
    seen.add({std::max(from, m.first_ts()), from + std::min(window, m.last_ts() - from + 1)}, busy.cost);
    count += busy.count;
  }
  Findings findings;
  for (const auto& [key, storm] : storms) {
    findings.push_back(
        {.cost = storm.first.cost,
         .detail = fmt::format("{} interrupted CPU {} {} within {}", key.second, key.first,
                               text::format_count(storm.second, "time"),
                               text::format_duration(storm.first.count * window)),
         .command = fmt::format("zonetrace slices FILE --cpu {} {}", key.first, storm.first.range()),
         .worst = {.span = storm.first.worst, .cpu = key.first}});
  }
  return findings;
}

/// The cost is the time past the budget.
Findings missed_frames(Explainer& explainer, Selector& selector) {
  Filter filter = selector.filter();
  filter.names.clear();
  const Table frames = frames_table(explainer, filter);
  std::map<std::int64_t, std::pair<Occurrences, std::size_t>> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "missed") != Value(1) || frames.at(row, "pid").is_null()) continue;
    auto& [seen, worst_row] = processes[frames.at(row, "pid").integer()];
    const Timestamp ts = frames.at(row, "ts").integer();
    const std::int64_t dur = frames.at(row, "least_dur").integer();
    seen.add({ts, ts + dur}, std::max<std::int64_t>(dur - frames.at(row, "budget").integer(), 0));
    if (seen.worst.from == ts) worst_row = row;
  }
  Findings findings;
  for (const auto& [pid, missed] : processes) {
    const Value name = frames.at(missed.second, "process_name");
    findings.push_back({.cost = missed.first.cost,
                        .detail = fmt::format("{} ({}) missed {}", name.is_null() ? "a process" : name.text(),
                                              pid, text::format_count(missed.first.count, "frame")),
                        .command = fmt::format("zonetrace frames FILE --process {}", pid),
                        .worst = {.span = missed.first.worst,
                                  .frame = static_cast<RowId>(frames.at(missed.second, "id").integer()),
                                  .pid = static_cast<std::int32_t>(pid)}});
  }
  return findings;
}

}  // namespace

std::span<const FindingRule> finding_rules() {
  static constexpr FindingRule rules[] = {
      {"long_wait", long_waits},
      {"main_thread_io", main_threads_in_io},
      {"priority_inversion", priority_inversions},
      {"capped_frequency", capped_frequencies},
      {"interrupt_storm", interrupt_storms},
      {"missed_frames", missed_frames},
  };
  return rules;
}

}  // namespace zonetrace::trace
