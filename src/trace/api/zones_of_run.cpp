#include "trace/api/zones_of_run.hpp"

#include "trace/export/merge/merge.hpp"
#include "trace/import/profile/load_profile.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"

namespace zonetrace::trace {

Result<LoadedProfile> zones_of(const Run& run, const ZoneOptions& options) {
  for (const std::string& kind : options.kinds) {
    if (kind != "thread" && kind != "async" && kind != "kernel")
      return Error{"'" + kind + "' is no kind of slice; choose thread, async or kernel",
                   ErrorKind::bad_argument};
  }
  const ProfileFilter filter{options.filter, options.kinds, options.by_thread};
  const SampleChoice samples{options.weight, options.event};
  if (const auto* path = std::get_if<std::string>(&run.source)) {
    auto loaded = load_profile(*path, exporting::read_recording, filter, options.load, samples);
    if (loaded || run.name.empty() || !loaded.error().message.starts_with(*path)) return loaded;
    return Error{run.name + loaded.error().message.substr(path->size()), loaded.error().kind};
  }
  return without_throwing<LoadedProfile>([&] {
    LoadedProfile loaded;
    if (const auto* recorded = std::get_if<Trace>(&run.source)) {
      loaded = fold_trace(*model_of(*recorded), filter, samples);
      loaded.model = model_of(*recorded);
    } else {
      loaded.data = std::get<Profile>(run.source).data();
      apply_filter(loaded, filter);
    }
    if (filter.by_thread) put_under_thread_names(loaded.data);
    return loaded;
  });
}

Result<HotSpots> hot_spots_of(const LoadedProfile& zones, std::optional<ZoneWeight> weight,
                              const HotSpotOptions& options) {
  profiles::CallTree tree = zones.data.merged();
  const auto metric = choose_metric(tree, weight);
  if (!metric) return metric.error();
  HotSpots found = hot_spots(weigh(std::move(tree), *metric), options);
  for (const std::string& note : zones.notes) found.table.add_note(note);
  return found;
}

}  // namespace zonetrace::trace
