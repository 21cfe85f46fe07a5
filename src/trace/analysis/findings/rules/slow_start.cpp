// What an app's start lost time to. Each such cost is a finding, over all the starts of the app.
#include <fmt/format.h>

#include "trace/analysis/android/packages.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// A warm or hot start has far less to do than a cold one.
bool is_slow_start(const Startup& start) {
  const bool is_cold =
      start.type.empty()
          ? start.phases.size() <= 1 || std::ranges::count(start.phases, "bindApplication", &Phase::name) > 0
          : start.type == "cold";
  return start.span.length() > (is_cold ? 500 : 200) * one_millisecond;
}

/// Any start has some of the others, so they are told only of a slow one.
bool is_avoidable(Diagnosis diagnosis) {
  using enum Diagnosis;
  return diagnosis != own_work && diagnosis != other_thread && diagnosis != little_core &&
         diagnosis != low_clock && diagnosis != gpu && diagnosis != compositor && diagnosis != buffer_wait &&
         diagnosis != unknown;
}

bool is_worth_telling(const Startup& start, const StartupCost& cost, bool is_largest) {
  const std::int64_t dur = cost.verdict.cost;
  if (is_avoidable(cost.verdict.diagnosis))
    return dur >= std::max(period_at_60_hertz, start.span.length() / 10) ||
           (is_largest && is_slow_start(start));
  return is_slow_start(start) &&
         (is_largest || (cost.verdict.diagnosis != Diagnosis::unknown && dur >= start.span.length() / 5));
}

struct RecurringCost {
  Occurrences seen;
  const Startup* start = nullptr;
  StartupCost worst;
  /// What went on beside that start, if this was its largest cost.
  std::string beside;
};

std::optional<std::int32_t> pid_of_start(const Model& m, const Startup& start) {
  return start.upid == none ? std::nullopt : std::optional(m.processes[start.upid].pid);
}

Finding start_finding(const Model& m, const RecurringCost& cost) {
  const Startup& start = *cost.start;
  const std::optional<std::int32_t> pid = pid_of_start(m, start);
  std::string detail =
      fmt::format("{} took {}{} to start, and {}", start.package, start.ended ? "" : "at least ",
                  text::format_duration(start.span.length()), cost.worst.verdict.evidence);
  if (cost.seen.count > 1)
    detail += fmt::format(". That came to {} in {}", text::format_duration(cost.seen.cost),
                          text::format_count(cost.seen.count, "start"));
  return {.cost = cost.seen.cost,
          .detail = detail + cost.beside,
          .command = "zonetrace startups FILE " +
                     (pid ? fmt::format("--process {}", *pid) : range_flags(start.span)),
          .worst = {.span = cost.worst.verdict.worst.length() > 0 ? cost.worst.verdict.worst : start.span,
                    .pid = pid},
          .diagnosis = cost.worst.verdict.diagnosis,
          .advice = std::string(cost.worst.advice),
          .impact = Impact::felt_in_foreground};
}

}  // namespace

Findings find_slow_starts(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  Findings findings;
  if (inquiry.is_unabridged()) {
    for (const Startup& start : inquiry.starts)
      findings.push_back(
          {.cost = start.span.length(), .worst = {.span = start.span, .pid = pid_of_start(m, start)}});
    return findings;
  }
  StartupCosts costs(inquiry.explainer, inquiry.starts);
  std::map<std::pair<std::string_view, std::string_view>, RecurringCost> by_app_and_cause;
  std::map<Upid, std::vector<Interval>> starting;
  for (const Startup& start : inquiry.starts) {
    if (start.damaged || !startup_passes(inquiry.selector, start) ||
        (start.upid != none && inquiry.roles.party_of_process(start.upid) != Party::program))
      continue;
    starting[start.upid].push_back(start.span);
    const std::vector<StartupCost> all = costs.of(start);
    for (const StartupCost& cost : all) {
      const bool is_largest = &cost == &main_cost(all);
      if (!cost.is_part || !is_worth_telling(start, cost, is_largest)) continue;
      RecurringCost& recurring = by_app_and_cause[{start.package, cost.what}];
      if (!recurring.seen.add(start.span, cost.verdict.cost > 0 ? cost.verdict.cost : start.span.length()))
        continue;
      recurring = {recurring.seen, &start, cost};
      for (const StartupCost& other : all) {
        // The summary has a line of its own for a debug build.
        if (is_largest && !other.is_part && other.what != debuggable_cost && is_slow_start(start))
          recurring.beside += ". Also, " + other.verdict.evidence;
      }
    }
  }
  for (const auto& [key, cost] : by_app_and_cause) findings.push_back(start_finding(m, cost));

  // The first frame is slow by nature, and its time is the start's.
  std::map<Upid, StretchSet> in_start;
  for (const auto& [upid, spans] : starting) {
    for (const Interval span : spans) in_start[upid].add(span);
  }
  for (SlowFrame& slow : inquiry.slow_frames) {
    if (in_start[slow.frame->upid].contains(slow.frame->span.from)) slow.is_taken = true;
  }
  for (const Utid utid : inquiry.victims()) {
    for (const Interval span : starting[m.process_of(utid)]) inquiry.explain(utid, span);
  }
  return findings;
}

}  // namespace zonetrace::trace
