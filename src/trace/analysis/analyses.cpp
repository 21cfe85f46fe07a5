#include "trace/analysis/analyses.hpp"

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/sched_totals.hpp"
#include "trace/analysis/why/typical.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

Analysis::Explain explain_causes(const std::shared_ptr<const Model>& model) {
  return [model, explainer = shared_explainer(model)](const Subjects& subjects) {
    return causes_table(model, explainer, subjects);
  };
}

Analysis::Explain explain_chains(const std::shared_ptr<const Model>& model) {
  return [explainer = shared_explainer(model)](const Subjects& subjects) {
    return chain_table(*explainer, subjects);
  };
}

Analysis::Explain compare_with_typical(const std::shared_ptr<const Model>& model) {
  const auto explainer = shared_explainer(model);
  return [explainer, typical = std::make_shared<TypicalInstances>(*explainer)](const Subjects& subjects) {
    return typical->compare(subjects);
  };
}

constexpr std::string_view text_of_why[] = {
    "cause",    "detail",     "core_class",  "other_name",   "blocked_function",
    "in_slice", "owner_name", "thread_name", "process_name", "link"};

}  // namespace

Table Analysis::run(const std::shared_ptr<const Model>& model, const Filter& filter) const {
  return whole != nullptr ? whole(model, filter) : for_subjects(model)(all_subjects(*model, filter));
}

std::function<Table(RowId)> Analysis::slice_by_slice(const std::shared_ptr<const Model>& model,
                                                     const Filter& filter) const {
  return [explain = for_subjects(model), subject_for = subject_by_subject(*model, filter)](RowId slice) {
    return explain(subject_for(slice));
  };
}

std::span<const Analysis> analyses() {
  using M = const std::shared_ptr<const Model>&;
  using F = const Filter&;
  static constexpr Analysis all[] = {
      {"why",
       {.subject = "slice_id cause", .amounts = "dur", .particulars = "other_tid", .is_local = true},
       nullptr,
       explain_causes,
       text_of_why},
      {"why_chain",
       {.subject = "slice_id step cause", .verdicts = "tid", .unless = "unsure"},
       nullptr,
       explain_chains,
       text_of_why},
      {"why_typical",
       {.subject = "slice_id cause", .amounts = "dur"},
       nullptr,
       compare_with_typical,
       text_of_why},
      {"frame",
       {.subject = "ts pid",
        .verdicts = "dur missed cause jank",
        .amounts = "least_dur",
        .if_known = "missed",
        .is_local = true},
       [](M m, F f) { return frames_table(*shared_explainer(m), f, std::nullopt); }},
      {"frame_stats",
       {.subject = "pid", .amounts = "frames missed max_dur"},
       [](M m, F f) { return frame_statistics(frames_table(*shared_explainer(m), f, std::nullopt)); }},
      {"startup",
       {.subject = "ts package", .verdicts = "dur type pid cause", .is_local = true},
       [](M m, F f) { return startups_table(*shared_explainer(m), f); }},
      {"startup_phase",
       {.subject = "ts name", .verdicts = "dur cause", .if_known = "slice_id"},
       [](M m, F f) { return startup_phases_table(*shared_explainer(m), f); }},
      {"finding",
       {.subject = "kind pid tid",
        .amounts = "cost",
        .amounts_are_estimates = true,
        .unabridged = [](M m) { return findings_table(*shared_explainer(m), {}, SIZE_MAX); }},
       [](M m, F f) { return findings_table(*shared_explainer(m), f); }},
      {"sched_latency",
       {.subject = "tid", .amounts = "waits total_dur max_dur"},
       [](M m, F f) { return sched_latency_table(*m, f); }},
      {"cpu_time", {.subject = "tid", .amounts = "dur"}, [](M m, F f) { return cpu_time_table(*m, f); }},
      {"frequency_time",
       {.subject = "cpu khz", .amounts = "dur busy_dur"},
       [](M m, F f) { return frequency_time_table(*m, f); }},
  };
  return all;
}

}  // namespace zonetrace::trace
