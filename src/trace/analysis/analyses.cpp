#include "trace/analysis/analyses.hpp"

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/choose_subjects.hpp"
#include "trace/analysis/findings/findings.hpp"
#include "trace/analysis/sched_totals.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {

std::span<const Analysis> analyses() {
  using M = const std::shared_ptr<const Model>&;
  using F = const Filter&;
  static constexpr Analysis all[] = {
      {"why", [](M m, F f) { return causes_table(m, shared_explainer(m), all_subjects(*m, f)); }},
      {"why_chain", [](M m, F f) { return chain_table(*shared_explainer(m), all_subjects(*m, f)); }},
      {"why_typical", [](M m, F f) { return typical_table(*shared_explainer(m), all_subjects(*m, f)); }},
      {"frame", [](M m, F f) { return frames_table(*shared_explainer(m), f, std::nullopt); }},
      {"frame_stats",
       [](M m, F f) { return frame_statistics(frames_table(*shared_explainer(m), f, std::nullopt)); }},
      {"startup", [](M m, F f) { return startups_table(*shared_explainer(m), f); }},
      {"startup_phase", [](M m, F f) { return startup_phases_table(*shared_explainer(m), f); }},
      {"finding", [](M m, F f) { return findings_table(*shared_explainer(m), f); }},
      {"sched_latency", [](M m, F f) { return sched_latency_table(*m, f); }},
      {"cpu_time", [](M m, F f) { return cpu_time_table(*m, f); }},
      {"frequency_time", [](M m, F f) { return frequency_time_table(*m, f); }},
  };
  return all;
}

}  // namespace zonetrace::trace
