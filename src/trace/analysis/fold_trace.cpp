#include "trace/analysis/fold_trace.hpp"

#include <algorithm>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/failure.hpp"
#include "trace/tables/allocations.hpp"

namespace zonetrace::trace {
namespace {

enum class Folded { slices, samples, heap };

bool folds_heap(const Model& model, const ProfileFilter& filter, const SampleChoice& samples) {
  const bool is_asked_for = samples.weight == ZoneWeight::bytes || samples.weight == ZoneWeight::live_bytes;
  const bool picks_others = samples.event || !filter.kinds.empty();
  if (is_asked_for && picks_others)
    throw Failure("--kind and --event do not apply to a heap profile", ErrorKind::bad_argument);
  if (is_asked_for && Allocations(model).size() == 0)
    throw Failure(std::string(find_model_table("allocation")->when_empty), ErrorKind::bad_argument);
  return is_asked_for || (!picks_others && Allocations(model).size() > 0 && model.samples.ts.empty() &&
                          std::ranges::count(model.slice_tracks, SliceKind::thread, &SliceTrack::kind) == 0);
}

/// A heap profile has its own way into the trace, so it suffers only from its own losses and the file's.
bool bears_on(const Diagnostic& diagnostic, Folded folded) {
  constexpr std::string_view of_the_file[] = {"truncated",          "damaged_packets",  "lost_packets",
                                              "overwritten_chunks", "discarded_chunks", "other_traces"};
  if (diagnostic.name.starts_with("heap_")) return folded == Folded::heap;
  if (folded == Folded::heap) return std::ranges::count(of_the_file, diagnostic.name) > 0;
  return folded == Folded::samples ||
         (diagnostic.name != "lost_samples" && diagnostic.name != "sampling_stopped");
}

bool folds_samples(Selector& selector, const ProfileFilter& filter, const SampleChoice& samples) {
  const Model& model = selector.model();
  if (samples.event && !filter.kinds.empty())
    throw Failure("--kind picks slices and --event picks samples; give one of them", ErrorKind::bad_argument);
  if (samples.event) return true;
  if (model.samples.ts.empty() || !filter.kinds.empty()) return false;
  if (samples.weight == ZoneWeight::samples) return true;
  const std::vector<RowId> slices = select_slices(selector);
  const auto is_of_a_thread = [&](RowId slice) { return model.slice_track(slice).kind == SliceKind::thread; };
  return std::ranges::none_of(slices, is_of_a_thread) &&
         (slices.empty() || !select_samples(selector).empty());
}

/// All that a profile, and so a diff, learns of what the trace lacks.
std::vector<std::string> losses_of(const Model& model, const profiles::Data& data, Folded folded) {
  std::vector<std::string> losses;
  for (const Diagnostic& diagnostic : model.diagnostics) {
    if (diagnostic.harm == Harm::answers_may_be_wrong && bears_on(diagnostic, folded))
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
  const bool heap = folds_heap(model, filter, samples);
  const bool sampled = !heap && folds_samples(selector, filter, samples);
  LoadedProfile loaded = heap      ? fold_allocations(model, filter.rows)
                         : sampled ? fold_samples(model, filter.rows, samples.event)
                                   : fold_slices(model, filter);

  const bool chosen = heap || samples.weight == ZoneWeight::samples || samples.event || !filter.kinds.empty();
  if (!samples.weight && heap)
    loaded.notes.emplace_back(
        "this ranks by all bytes allocated; --weight live-bytes ranks by what was not freed");
  if (!samples.weight && !heap && Allocations(model).size() > 0)
    loaded.notes.emplace_back("the trace also has a heap profile, which --weight bytes shows");
  if (!samples.weight && !heap && !sampled && !model.app_slices.cpu_dur.empty() &&
      model.fact("clock") != "thread_cpu")
    loaded.notes.emplace_back("these times include waits; --weight cpu ranks by CPU time");
  if (!chosen && !model.samples.ts.empty() && !model.slices.ts.empty()) {
    const auto count = static_cast<std::int64_t>(model.samples.ts.size());
    loaded.notes.push_back(sampled ? "these are the trace's stack samples; --kind shows its slices"
                                   : "these are the trace's slices; --weight samples shows its " +
                                         text::format_count(count, "stack sample"));
  }
  loaded.data.run.duration = selector.range_in_trace().length();
  loaded.warnings = losses_of(model, loaded.data,
                              heap      ? Folded::heap
                              : sampled ? Folded::samples
                                        : Folded::slices);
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
