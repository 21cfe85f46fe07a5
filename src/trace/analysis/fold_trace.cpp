#include "trace/analysis/fold_trace.hpp"

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

bool folds_samples(Selector& selector, const ProfileFilter& filter, const SampleChoice& samples) {
  const Model& model = selector.model();
  if (samples.event && !filter.kinds.empty())
    throw Failure("--kind picks slices and --event picks samples; give one of them", ErrorKind::bad_argument);
  if (samples.event) return true;
  if (model.samples.ts.empty() || !filter.kinds.empty()) return false;
  if (samples.wanted) return true;
  const std::vector<RowId> slices = select_slices(selector);
  const auto is_of_a_thread = [&](RowId slice) { return model.slice_track(slice).kind == SliceKind::thread; };
  return std::ranges::none_of(slices, is_of_a_thread) &&
         (slices.empty() || !select_samples(selector).empty());
}

/// All that a profile, and so a diff, learns of what the trace lacks.
std::vector<std::string> losses_of(const Model& model, const profiles::Data& data, bool sampled) {
  std::vector<std::string> losses;
  for (const Diagnostic& diagnostic : model.diagnostics) {
    const bool is_of_samples = diagnostic.name == "lost_samples" || diagnostic.name == "sampling_stopped";
    if (diagnostic.harm == Harm::answers_may_be_wrong && (sampled || !is_of_samples))
      losses.push_back(diagnostic.detail);
  }
  std::int64_t lost_calls = 0;
  for (const profiles::Thread& thread : data.threads)
    lost_calls += thread.tree.sum(&profiles::Measures::lost_calls);
  if (losses.empty() && lost_calls > 0)
    losses.push_back("the end of " + text::format_count(lost_calls, "slice") + " was not recorded");
  return losses;
}

}  // namespace

profiles::Thread profile_thread(const Model& model, Utid utid) {
  const Thread& thread = model.threads[utid];
  return {.name = thread.name != none ? std::string(model.strings[thread.name])
                                      : "thread " + std::to_string(thread.tid),
          .id = std::max(thread.tid, 0)};
}

LoadedProfile fold_trace(const Model& model, const ProfileFilter& filter, const SampleChoice& samples) {
  Selector selector(model, filter.rows);
  const bool sampled = folds_samples(selector, filter, samples);
  LoadedProfile loaded =
      sampled ? fold_samples(model, filter.rows, samples.event) : fold_slices(model, filter);

  const bool chosen = samples.wanted || samples.event || !filter.kinds.empty();
  if (!chosen && !model.samples.ts.empty() && !model.slices.ts.empty()) {
    const auto count = static_cast<std::int64_t>(model.samples.ts.size());
    loaded.notes.push_back(sampled ? "these are the trace's stack samples; --kind shows its slices"
                                   : "these are the trace's slices; --weight samples shows its " +
                                         text::format_count(count, "stack sample"));
  }
  loaded.data.run.duration = selector.range_in_trace().length();
  loaded.warnings = losses_of(model, loaded.data, sampled);
  for (const std::string& warning : loaded.warnings)
    loaded.data.run.losses.emplace_back(without_quote(warning));
  ProfileFilter at_any_time = filter;
  at_any_time.rows.from = at_any_time.rows.to = std::nullopt;
  loaded.fold_cut = [at_any_time, samples](const Model& cut) {
    return fold_trace(cut, at_any_time, samples);
  };
  return loaded;
}

}  // namespace zonetrace::trace
