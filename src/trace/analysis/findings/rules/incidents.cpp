#include <fmt/core.h>

#include "trace/analysis/findings/rules.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/wall_clock.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The incidents of one kind that happened to one program, which a restart gives a new pid.
struct Repeats {
  const Incident* worst = nullptr;
  Impact impact = Impact::waste;
  std::int64_t worst_cost = 0;
  std::int64_t cost = 0;
  std::int64_t count = 0;
};

struct IncidentWeight {
  Impact impact;
  std::int64_t cost = 0;
};

/// `weigh` gives nothing for an incident that is not worth a finding.
template <class Weigh>
std::vector<Repeats> repeats_of(const Inquiry& inquiry, IncidentKind kind, Weigh weigh) {
  std::map<std::string, Repeats> by_program;
  for (const Incident& incident : inquiry.incidents) {
    if (incident.kind != kind || !incident_passes(inquiry.selector, incident)) continue;
    const std::optional<IncidentWeight> weight =
        inquiry.is_unabridged() ? IncidentWeight{Impact::delay} : weigh(incident);
    if (!weight) continue;
    const bool by_name = !incident.process_name.empty() && !inquiry.is_unabridged();
    Repeats& seen = by_program[by_name ? incident.process_name : describe_victim(incident)];
    ++seen.count;
    profiles::add_to(seen.cost, weight->cost);
    if (weight->impact > seen.impact || (weight->impact == seen.impact && weight->cost <= seen.worst_cost))
      continue;
    seen.worst = &incident;
    seen.impact = weight->impact;
    seen.worst_cost = weight->cost;
  }
  std::vector<Repeats> all;
  all.reserve(by_program.size());
  for (const auto& entry : by_program) all.push_back(entry.second);
  std::ranges::stable_sort(all, {},
                           [](const Repeats& one) { return std::tuple(one.impact, -one.cost, -one.count); });
  all.resize(std::min(all.size(), inquiry.most_of_a_kind()));
  return all;
}

/// It shows the log around the incident, or else its row.
std::string command_for_incident(const Model& m, const Incident& incident, std::string_view flags) {
  if (m.log.size() == 0) return "zonetrace query FILE \"select * from incident\"";
  if (m.fact("clock") == "none") return fmt::format("zonetrace logs FILE {}", flags);
  const auto typed = [&, clock = WallClock::of(m)](Timestamp ts) {
    return clock ? '"' + clock->format(ts) + '"' : text::format_timestamp(ts);
  };
  const Timestamp last = std::min(incident.end(), INT64_MAX - 2 * one_second) + 2 * one_second;
  return fmt::format("zonetrace logs FILE {} --from {} --to {}", flags,
                     typed(std::max<Timestamp>(incident.ts - one_second, 0)), typed(last));
}

/// "com.example.game (8123) crashed 3 times, as at 12.5: DETAIL"
Finding incident_finding(const Model& m, const Repeats& seen, std::string_view happened,
                         std::string_view flags) {
  const Incident& worst = *seen.worst;
  std::string detail = fmt::format("{} {}", describe_victim(worst), happened);
  if (seen.count > 1) detail += fmt::format(" {} times", text::format_count(seen.count));
  if (m.fact("clock") != "none")
    detail += (seen.count > 1 ? ", as at " : " at ") +
              describe_time(m, worst.kind == IncidentKind::anr ? worst.end() : worst.ts);
  if (!worst.detail.empty()) detail += ": " + worst.detail;
  while (detail.ends_with('.')) detail.pop_back();
  return {.cost = seen.cost,
          .detail = std::move(detail),
          .command = command_for_incident(m, worst, flags),
          .worst = {.span = {worst.ts, worst.end()}, .pid = worst.pid},
          .impact = seen.impact};
}

/// The user loses an app that is on the screen, and all of them with one of these services.
Impact impact_of_failure(const Inquiry& inquiry, const Incident& incident) {
  // A log reaches back for hours, and the trace beside it says which time the user means.
  constexpr std::int64_t lead = 60 * one_second;
  if (!inquiry.model.events.ts.empty() && incident.end() < inquiry.model.first_ts() - lead)
    return Impact::waste;
  const bool is_vital =
      text::starts_with_any(incident.process_name.substr(incident.process_name.rfind('/') + 1),
                            {"system_server", "surfaceflinger", "zygote", "com.android.systemui"});
  if (incident.was_visible || is_vital || inquiry.is_in_focus(incident.upid)) return Impact::fatal;
  // A daemon is named after its file, and is started again unseen.
  return inquiry.foreground.empty() && !incident.process_name.starts_with('/') ? Impact::felt : Impact::delay;
}

}  // namespace

Findings find_anrs(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  const auto weigh = [&](const Incident& anr) {
    const auto stretch = stretch_of_anr(m, anr);
    if (stretch) inquiry.explain(stretch->utid, stretch->span);
    return IncidentWeight{impact_of_failure(inquiry, anr),
                          anr.dur.value_or(stretch ? stretch->span.length() : 0)};
  };
  Findings findings;
  for (const Repeats& seen : repeats_of(inquiry, IncidentKind::anr, weigh)) {
    Finding& finding = findings.emplace_back(incident_finding(m, seen, "had an ANR", "--priority W"));
    const auto stretch = stretch_of_anr(m, *seen.worst);
    if (!stretch || inquiry.is_unabridged()) {
      finding.advice =
          "See what its main thread waited for: the stacks are in a bugreport's FS/data/anr, and a trace "
          "with the "
          "scheduler's events shows the cause.";
      continue;
    }
    const Verdict verdict = inquiry.diagnostician.verdict({{{none, stretch->utid, stretch->span}}});
    // An app may have been stuck on something else before the trace began.
    const bool is_whole = stretch->span.length() * 2 > seen.worst->dur.value_or(5 * one_second);
    finding.diagnosis = is_whole ? verdict.diagnosis : Diagnosis::unknown;
    finding.detail +=
        fmt::format(". {} {}", is_whole ? "Meanwhile," : "The trace holds only a part of that, in which",
                    inquiry.evidence_about(seen.worst->upid, verdict));
    finding.command = fmt::format("zonetrace why FILE --thread {} {}", m.threads[stretch->utid].tid,
                                  range_flags(stretch->span));
    finding.worst = {stretch->span, stretch->utid};
  }
  return findings;
}

Findings find_crashes(Inquiry& inquiry) {
  const auto weigh = [&](const Incident& crash) { return IncidentWeight{impact_of_failure(inquiry, crash)}; };
  Findings findings;
  for (const Repeats& seen : repeats_of(inquiry, IncidentKind::crash, weigh)) {
    findings.push_back(incident_finding(inquiry.model, seen, "crashed", "--priority W"));
    findings.back().advice = "Read its stack in the log, and mend the first frame that is your own.";
  }
  return findings;
}

Findings find_low_memory_kills(Inquiry& inquiry) {
  // ProcessList.java's VISIBLE_APP_ADJ and PERCEPTIBLE_APP_ADJ. Android keeps the apps above those in order
  // to kill them.
  constexpr int visible = 100, perceptible = 200;
  const auto weigh = [&](const Incident& kill) -> std::optional<IncidentWeight> {
    if (kill.oom_score > perceptible) return std::nullopt;
    if (kill.oom_score) return IncidentWeight{*kill.oom_score <= visible ? Impact::fatal : Impact::felt};
    return inquiry.is_in_focus(kill.upid) ? std::optional(IncidentWeight{Impact::fatal}) : std::nullopt;
  };
  Findings findings;
  for (const Repeats& seen : repeats_of(inquiry, IncidentKind::low_memory_kill, weigh)) {
    findings.push_back(
        incident_finding(inquiry.model, seen, "died for lack of memory while in use", "--grep kill"));
    findings.back().diagnosis = Diagnosis::memory_pressure;
  }
  return findings;
}

Findings find_gc_pauses(Inquiry& inquiry) {
  const auto weigh = [&](const Incident& pause) -> std::optional<IncidentWeight> {
    const bool is_in_focus = inquiry.is_in_focus(pause.upid);
    if (pause.main_thread_stall < (is_in_focus ? noticeable_lag / 2 : noticeable_lag)) return std::nullopt;
    // The zygote collects before it forks, and has no user.
    if (pause.process_name.starts_with("zygote") || (!is_in_focus && !inquiry.foreground.empty()))
      return std::nullopt;
    const Utid main_thread = pause.upid == none ? none : inquiry.model.processes[pause.upid].main_thread;
    if (main_thread != none && inquiry.explained(main_thread).overlaps({pause.ts, pause.end() + 1}))
      return std::nullopt;
    return IncidentWeight{is_in_focus ? Impact::felt_in_foreground : Impact::delay, pause.main_thread_stall};
  };
  Findings findings;
  for (const Repeats& seen : repeats_of(inquiry, IncidentKind::gc_pause, weigh)) {
    findings.push_back(
        incident_finding(inquiry.model, seen,
                         fmt::format("lost {} to the garbage collector", text::format_duration(seen.cost)) +
                             (seen.count > 1 ? "," : ""),
                         "--grep GC"));
    findings.back().diagnosis = Diagnosis::gc;
  }
  return findings;
}

}  // namespace zonetrace::trace
