#include "trace/analysis/findings/findings.hpp"

#include "trace/analysis/findings/rules.hpp"
#include "trace/analysis/results.hpp"

namespace zonetrace::trace {
namespace {

struct FindingRule {
  std::string_view kind;
  Findings (*find)(Inquiry& inquiry);
};

/// A cause comes before its symptoms, since a rule passes over the time that an earlier one has explained.
constexpr FindingRule finding_rules[] = {
    {"anr", find_anrs},
    {"crash", find_crashes},
    {"low_memory_kill", find_low_memory_kills},
    {"memory_pressure", find_memory_pressure},
    {"cpu_saturation", find_cpu_saturation},
    {"slow_start", find_slow_starts},
    {"low_frame_rate", find_low_frame_rates},
    {"missed_frames", find_missed_frames},
    {"unresponsive", find_unresponsive_threads},
    {"gc_pause", find_gc_pauses},
    {"input_lag", find_input_lag},
    {"blocking_calls", find_blocking_calls},
    {"lock_contention", find_lock_contention},
    {"main_thread_io", find_main_thread_io},
    {"main_thread_sleep", find_main_thread_sleeps},
    {"priority_inversion", find_priority_inversions},
    {"long_wait", find_long_waits},
    {"capped_frequency", find_capped_frequencies},
    {"interrupt_storm", find_interrupt_storms},
    {"idle_callbacks", find_idle_callbacks},
};

bool comes_before(const Finding& a, const Finding& b) {
  return a.impact != b.impact ? a.impact < b.impact
                              : a.felt_dur.value_or(a.cost) > b.felt_dur.value_or(b.cost);
}

Value victim_pid_of(const Model& m, const Place& worst) {
  return worst.pid ? Value(*worst.pid) : pid_of(m, m.process_of(worst.utid));
}

/// Waits that nobody felt are more of the same if their like cost that process a frame, a start or an answer.
bool is_more_of(const Inquiry& inquiry, const Finding& felt, const Finding& delay) {
  if (felt.impact > Impact::felt || delay.impact != Impact::delay || felt.diagnosis != delay.diagnosis)
    return false;
  if (delay.kind == "cpu_saturation") return inquiry.saturated.overlaps(felt.worst.span);
  const Value pid = victim_pid_of(inquiry.model, delay.worst);
  return (delay.kind == "main_thread_sleep" || delay.kind == "lock_contention" ||
          delay.kind == "long_wait") &&
         !pid.is_null() && pid == victim_pid_of(inquiry.model, felt.worst);
}

/// A late compositor or a capped clock costs every process that draws its frames.
bool shares_cause_of_drops(const Finding& first, const Finding& other) {
  return first.kind == "missed_frames" && other.kind == first.kind && first.diagnosis == other.diagnosis &&
         (first.diagnosis == Diagnosis::compositor || first.diagnosis == Diagnosis::throttled);
}

/// Where the trace cannot tell whether a slow frame dropped, the wait in it is the part that is certain.
bool is_wait_within(const Inquiry& inquiry, const Finding& frames, const Finding& wait) {
  return frames.kind == "missed_frames" && wait.kind == "main_thread_io" &&
         frames.diagnosis == wait.diagnosis && frames.worst.span.overlaps(wait.worst.span) &&
         victim_pid_of(inquiry.model, frames.worst) == victim_pid_of(inquiry.model, wait.worst);
}

Findings with_each_cause_once(const Inquiry& inquiry, Findings ranked) {
  Findings kept;
  for (Finding& finding : ranked) {
    const auto first = std::ranges::find_if(kept, [&](const Finding& felt) {
      return is_more_of(inquiry, felt, finding) || shares_cause_of_drops(felt, finding) ||
             is_wait_within(inquiry, felt, finding);
    });
    if (first == kept.end()) {
      kept.push_back(std::move(finding));
    } else if (is_wait_within(inquiry, *first, finding)) {
      first->kind = finding.kind;
      first->cost = finding.cost;
    } else {
      first->detail += ". Also, " + finding.detail.substr(0, finding.detail.find(". In the "));
    }
  }
  for (Finding& finding : kept) finding.detail = as_sentence(std::move(finding.detail));
  return kept;
}

}  // namespace

std::string as_sentence(std::string clause) {
  const std::size_t space = clause.find(' ');
  const std::string_view word = std::string_view(clause).substr(0, space);
  // A name has its id after it, in brackets.
  if (space != std::string::npos && clause[space + 1] != '(' &&
      (word == "the" || word == "memory" || word == "process" || word == "thread"))
    clause[0] = static_cast<char>(clause[0] - 'a' + 'A');
  return clause;
}

Findings ranked_findings(Inquiry& inquiry) {
  Findings all;
  for (const FindingRule& rule : finding_rules) {
    Findings found = rule.find(inquiry);
    std::ranges::stable_sort(found, comes_before);
    found.resize(std::min(found.size(), inquiry.most_of_a_kind()));
    for (Finding& finding : found) {
      finding.kind = rule.kind;
      if (finding.advice.empty()) finding.advice = advice_for(finding.diagnosis);
      if (finding.impact <= Impact::felt) inquiry.note_felt(finding.diagnosis);
      all.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(all, comes_before);
  return inquiry.is_unabridged() ? all : with_each_cause_once(inquiry, std::move(all));
}

Findings ranked_findings(Explainer& explainer, const Filter& filter) {
  Inquiry inquiry(explainer, filter);
  return ranked_findings(inquiry);
}

TableSchema finding_schema() {
  TableSchema t("finding",
                "something that the user felt or that wastes the device, the most important first");
  t.add("kind", as::label, "such as `missed_frames` or `slow_start`");
  t.add("cost", as::duration, "the time that it took from its victim");
  t.add("detail", as::text, "what happened and why, in words");
  t.add("command", as::text, "the command that shows the proof");
  t.add("ts", as::time, "when it was worst");
  t.add("pid", as::pid, "the victim's process");
  t.add("tid", as::tid, "the victim's thread");
  t.add("diagnosis", as::label, "its root cause, such as `little_core`");
  t.add("advice", as::text, "what to do");
  return t;
}

Table findings_table(const Model& m, const Findings& findings) {
  TableBuilder table(finding_schema().result_columns());
  for (const Finding& finding : findings) {
    const Place& worst = finding.worst;
    table.add_row({finding.kind, finding.cost, finding.detail, finding.command, worst.span.from,
                   victim_pid_of(m, worst), tid_of(m, worst.utid), name_of(finding.diagnosis),
                   finding.advice});
  }
  return std::move(table).finish();
}

Table findings_table(Explainer& explainer, const Filter& filter) {
  return findings_table(explainer.model(), ranked_findings(explainer, filter));
}

Table unabridged_findings_table(Explainer& explainer) {
  Inquiry inquiry(explainer, {}, Coverage::unabridged);
  return findings_table(explainer.model(), ranked_findings(inquiry));
}

}  // namespace zonetrace::trace
