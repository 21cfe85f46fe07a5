// A thread that was ready to run, and long got no CPU.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// A CPU that logs nothing more may have stopped unnoticed, and may have run a thread that seems still to
/// wait. Markers do not count, since some formats keep no CPU for them.
Timestamp all_cpus_log_until(const Model& m) {
  const std::array markers{m.event_names.find("tracing_mark_write"), m.event_names.find("print")};
  std::vector<bool> is_seen(cpu_slots(m));
  Timestamp until = m.last_ts();
  std::size_t unseen = m.cpus.size();
  for (std::size_t row = m.events.ts.size(); row-- > 0 && unseen > 0;) {
    if (is_seen[m.events.cpu[row]] || std::ranges::count(markers, m.events.kind[row]) > 0) continue;
    is_seen[m.events.cpu[row]] = true;
    until = m.events.ts[row];
    --unseen;
  }
  return until;
}

}  // namespace

Findings find_long_waits(Inquiry& inquiry) {
  // Larger numbers are less urgent.
  constexpr int normal_priority = 120;
  const Model& m = inquiry.model;
  if (inquiry.victims().empty()) return {};
  const Timestamp logged_until = all_cpus_log_until(m);
  std::map<Utid, Occurrences> threads;
  for (RowId row = 0; row < m.states.ts.size(); ++row) {
    const Utid utid = m.states.utid[row];
    if (!waits_for_cpu(m.states.state[row]) || !inquiry.is_victim(utid)) continue;
    Interval span = known_part_of_state(m, row);
    if (!m.states.dur[row].is_known()) span.to = std::min(span.to, logged_until);
    if (span.length() < least_cost || !span.overlaps(inquiry.range()) ||
        inquiry.explained(utid).overlaps(span) || inquiry.saturated.overlaps(span))
      continue;
    // A background thread has asked to wait.
    if (const auto priority = inquiry.priority_at(utid, span.to); priority && priority <= normal_priority)
      threads[utid].add(span);
  }
  Findings findings;
  for (const auto& [utid, seen] : inquiry.costliest(threads, period_at_60_hertz)) {
    std::string detail = fmt::format("{} was ready to run but had no CPU for {}", describe_thread(m, utid),
                                     seen.in_words("wait"));
    const auto verdict = inquiry.verdict_on(utid, seen.worst, Diagnosis::cpu_contention);
    if (verdict && verdict->culprit != none) detail += ", behind " + describe_thread(m, verdict->culprit);
    findings.push_back(inquiry.thread_finding(utid, seen, Diagnosis::cpu_contention, detail));
    if (inquiry.is_unabridged()) continue;
    // All of them are short of the same CPUs, so the worst off speaks for the rest.
    Occurrences others;
    for (const auto& [other, waits] : threads) {
      if (other != utid && inquiry.matters(waits, period_at_60_hertz)) others.add(waits.worst, waits.cost);
    }
    if (others.count > 0) {
      findings.back().detail +=
          fmt::format(". {} lost {} that way too", text::format_count(others.count, "other thread"),
                      text::format_duration(others.cost));
    }
    break;
  }
  return findings;
}

}  // namespace zonetrace::trace
