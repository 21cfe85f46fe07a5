#include "trace/analysis/analyses.hpp"

#include "trace/analysis/android/call_tables.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/input/input_events.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/android/subject_verdicts.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/device/power_rails.hpp"
#include "trace/analysis/device/process_memory.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/incidents/incidents.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {

std::function<Table(RowId)> Analysis::slice_by_slice(const std::shared_ptr<const Model>& model,
                                                     const Filter& filter) const {
  return [explain = for_subjects(model), subject_for = subject_by_subject(*model, filter)](RowId slice) {
    return explain(subject_for(slice));
  };
}

std::span<const Analysis> analyses() {
  using M = const std::shared_ptr<const Model>&;
  using F = const Filter&;
  static const Analysis all[] = {
      {causes_schema(),
       {.subject = "slice_id cause", .amounts = "dur", .particulars = "other_tid", .is_local = true},
       nullptr,
       [](M m) -> Analysis::Explain {
         return std::bind_front(causes_table, m, shared_diagnoses(shared_explainer(m)));
       }},
      {chain_schema(),
       {.subject = "slice_id step cause", .verdicts = "tid", .unless = "unsure"},
       nullptr,
       [](M m) -> Analysis::Explain {
         return [explainer = shared_explainer(m)](const Subjects& subjects) {
           return chain_table(*explainer, subjects);
         };
       }},
      {typical_schema(),
       {.subject = "slice_id cause", .amounts = "dur"},
       nullptr,
       [](M m) { return typical_comparer(shared_explainer(m)); }},
      // The rest rests on which instances are typical, which is an estimate.
      {diagnosis_schema(),
       {.subject = "slice_id", .verdicts = "dur"},
       nullptr,
       [](M m) -> Analysis::Explain {
         const auto diagnoses = shared_diagnoses(shared_explainer(m));
         return [diagnoses, verdicts = std::make_shared<SubjectVerdicts>(*diagnoses)](
                    const Subjects& subjects) { return diagnosis_table(*verdicts, subjects); };
       }},
      {frame_schema(),
       {.subject = "ts pid",
        .verdicts = "dur missed cause jank",
        .amounts = "least_dur",
        .particulars = "dropped drew",
        .if_known = "missed",
        .is_local = true},
       [](M m, F f) { return frames_table(*shared_explainer(m), f); }},
      {frame_stats_schema(),
       {.subject = "pid", .amounts = "frames missed max_dur dropped"},
       [](M m, F f) { return frame_statistics(frames_table(*shared_explainer(m), f)); }},
      {surface_schema(),
       {.subject = "layer", .amounts = "buffers dropped discarded", .if_known = "discarded"},
       [](M m, F f) { return surfaces_table(*shared_explainer(m), f); }},
      {startup_schema(),
       {.subject = "ts package",
        .verdicts = "dur type pid cause",
        .particulars = "full_dur diagnosis",
        .is_local = true},
       [](M m, F f) { return startups_table(*shared_explainer(m), f); }},
      {startup_phase_schema(),
       {.subject = "ts name", .verdicts = "dur cause", .if_known = "slice_id"},
       [](M m, F f) { return startup_phases_table(*shared_explainer(m), f); }},
      {startup_cost_schema(),
       {.subject = "what", .amounts = "dur count", .if_known = "count"},
       [](M m, F f) { return startup_costs_table(*shared_explainer(m), f); }},
      {finding_schema(),
       {.subject = "kind pid tid",
        .amounts = "cost",
        .unabridged = [](M m) { return unabridged_findings_table(*shared_explainer(m)); }},
       [](M m, F f) { return findings_table(*shared_explainer(m), f); }},
      {binder_call_schema(),
       {.subject = "slice_id", .verdicts = "dur oneway server_tid server_dur code"},
       [](M m, F f) { return binder_calls_table(*m, f); }},
      {binder_stats_schema(),
       {.subject = "tid", .amounts = "calls total_dur"},
       [](M m, F f) { return binder_stats_table(*m, f); }},
      {lock_wait_schema(),
       {.subject = "slice_id",
        .verdicts = "dur lock owner_tid owner_method blocked_method waiters",
        // Where a gap hides the outer marker, the inner one stands for the wait.
        .if_known = "blocked_method"},
       [](M m, F f) { return lock_waits_table(*m, f); }},
      {lock_stats_schema(),
       {.subject = "tid", .amounts = "total_dur"},
       [](M m, F f) { return lock_stats_table(*m, f); }},
      {input_event_schema(),
       {.subject = "ts",
        .verdicts = "dur pid dispatch_dur handle_dur frame_dur compositor_dur",
        .if_known = "dur"},
       [](M m, F f) { return input_events_table(Display(*shared_explainer(m)), f); }},
      {process_memory_schema(),
       {.subject = "pid", .amounts = "peak_rss peak_swap peak_java_heap lifetime_peak_rss"},
       [](M m, F f) { return process_memory_table(*m, f); }},
      {power_rail_schema(),
       {.subject = "name", .amounts = "dur energy_uws readings"},
       [](M m, F f) { return power_rail_table(*m, f); }},
      {incident_schema(),
       {.subject = "kind pid", .amounts = "dur"},
       [](M m, F f) { return incidents_table(*m, f); }},
      {sched_latency_schema(),
       {.subject = "tid", .amounts = "waits total_dur max_dur"},
       [](M m, F f) { return sched_latency_table(*m, f); }},
      {cpu_time_schema(),
       {.subject = "tid", .amounts = "dur"},
       [](M m, F f) { return cpu_time_table(*m, f); }},
      {frequency_time_schema(),
       {.subject = "cpu khz", .amounts = "dur busy_dur"},
       [](M m, F f) { return frequency_time_table(*m, f); }},
  };
  return all;
}

std::vector<const TableSchema*> shown_tables() {
  std::vector<const TableSchema*> shown;
  for (const TableSchema& table : model_tables()) {
    if (table.is_shown()) shown.push_back(&table);
  }
  for (const Analysis& analysis : analyses()) shown.push_back(&analysis.schema);
  return shown;
}

const Analysis* find_analysis(std::string_view name) {
  const auto found = std::ranges::find(analyses(), name, &Analysis::name);
  return found == analyses().end() ? nullptr : &*found;
}

Table table_of(const std::shared_ptr<const Model>& model, const TableSchema& schema, const Filter& filter) {
  const Analysis* analysis = find_analysis(schema.name());
  if (analysis == nullptr) return filtered_table(model, schema, filter);
  if (analysis->whole != nullptr) return analysis->whole(model, filter);
  return analysis->for_subjects(model)(all_subjects(*model, filter));
}

}  // namespace zonetrace::trace
