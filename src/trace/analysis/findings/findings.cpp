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
  return a.impact != b.impact ? a.impact < b.impact : a.cost > b.cost;
}

}  // namespace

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
  return all;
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
                   worst.pid ? Value(*worst.pid) : pid_of(m, m.process_of(worst.utid)), tid_of(m, worst.utid),
                   name_of(finding.diagnosis), finding.advice});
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
