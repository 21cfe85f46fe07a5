#include "zonetrace/c/profiler.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "runtime/c_api/plain_values.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/profiler/impl.hpp"

/// A Profile, and whatever C has been given pointers to.
struct zt_profile {
  const char* keep(std::string text) { return texts.insert(std::move(text)).first->c_str(); }

  zonetrace::Profile profile;
  std::vector<zonetrace::PathStats> stats = profile.paths();
  std::deque<zt_causes> causes;
  std::deque<std::vector<zt_zone_count>> counts;
  std::vector<zt_path> paths;
  std::vector<const zt_path*> hottest_first;
  std::vector<std::unique_ptr<zt_profile>> threads;
  std::set<std::string> texts;
};

namespace zonetrace::c_api::profiling {
namespace {

using std::chrono::nanoseconds;

static_assert(static_cast<int>(ZoneMode::off) == ZT_MODE_OFF);
static_assert(static_cast<int>(Weight::calls) == ZT_WEIGHT_CALLS);

Profiler& object_of(zt_profiler* handle) { return *reinterpret_cast<Profiler*>(handle); }
const Profiler& object_of(const zt_profiler* handle) { return *reinterpret_cast<const Profiler*>(handle); }

ProfilerOptions options_of(const zt_profiler_options* given) {
  ProfilerOptions options;
  if (given == nullptr) return options;
  if (given->max_paths != 0) options.max_paths = given->max_paths;
  if (given->max_depth != 0) options.max_depth = given->max_depth;
  options.mode = static_cast<ZoneMode>(given->mode);
  options.percentiles = given->no_percentiles == 0;
  if (given->counters != nullptr) options.counters = counters::split_names(given->counters);
  return options;
}

std::int64_t number_of(std::optional<std::chrono::nanoseconds> time) { return time ? time->count() : -1; }
std::int64_t number_of(std::optional<std::uint64_t> count) {
  return count ? static_cast<std::int64_t>(*count) : -1;
}

zt_causes causes_for_c(const Causes& causes) {
  return {.calls = causes.calls,
          .on_cpu_ns = causes.on_cpu.count(),
          .off_cpu_ns = causes.off_cpu.count(),
          .waiting_for_cpu_ns = number_of(causes.waiting_for_cpu),
          .asleep_ns = number_of(causes.asleep),
          .voluntary_switches = number_of(causes.voluntary_switches),
          .involuntary_switches = number_of(causes.involuntary_switches),
          .minor_faults = number_of(causes.minor_faults),
          .major_faults = number_of(causes.major_faults),
          .migrations = number_of(causes.migrations)};
}

zt_path path_for_c(const PathStats& path, zt_profile& owner) {
  std::vector<zt_zone_count>& counts = owner.counts.emplace_back();
  for (const ZoneCount& count : path.counters)
    counts.push_back({count.name.c_str(), count.calls, number_of(count.value), count.share});
  return {.path = path.path.c_str(),
          .name = path.name.c_str(),
          .depth = path.depth,
          .calls = path.calls,
          .open_calls = path.open_calls,
          .samples = path.samples,
          .total_ns = path.total.count(),
          .self_ns = path.self.count(),
          .estimated = path.estimated ? 1 : 0,
          .min_ns = number_of(path.min),
          .p50_ns = number_of(path.p50),
          .p90_ns = number_of(path.p90),
          .p99_ns = number_of(path.p99),
          .max_ns = number_of(path.max),
          .causes = path.causes ? &owner.causes.emplace_back(causes_for_c(*path.causes)) : nullptr,
          .counters = counts.data(),
          .counter_count = counts.size(),
          .ipc = path.ipc.value_or(-1)};
}

zt_profile* profile_for_c(const Profile& profile) {
  auto* made = new zt_profile{profile};
  for (const PathStats& path : made->stats) made->paths.push_back(path_for_c(path, *made));
  for (const zt_path& path : made->paths) made->hottest_first.push_back(&path);
  std::stable_sort(made->hottest_first.begin(), made->hottest_first.end(),
                   [](const zt_path* a, const zt_path* b) { return a->self_ns > b->self_ns; });
  return made;
}

}  // namespace

extern "C" {

zt_profiler* zt_profiler_create(const zt_profiler_options* options) {
  return reinterpret_cast<zt_profiler*>(new Profiler(options_of(options)));
}

zt_profiler* zt_profiler_default() { return reinterpret_cast<zt_profiler*>(&zonetrace::profiler()); }

void zt_profiler_destroy(zt_profiler* profiler) {
  if (profiler != nullptr && !zones::ProfilerImpl::of(object_of(profiler)).is_default())
    delete &object_of(profiler);
}

void zt_profiler_enter(zt_profiler* profiler, const char* name) { object_of(profiler).enter(text_of(name)); }

void zt_profiler_enter_why(zt_profiler* profiler, const char* name) {
  object_of(profiler).enter(text_of(name), ZoneDetail::why);
}

void zt_profiler_enter_counters(zt_profiler* profiler, const char* name) {
  object_of(profiler).enter(text_of(name), ZoneDetail::counters);
}

void zt_profiler_leave(zt_profiler* profiler) { object_of(profiler).leave(); }

size_t zt_profiler_depth(const zt_profiler* profiler) { return object_of(profiler).depth(); }

void zt_profiler_set_mode(zt_profiler* profiler, zt_zone_mode mode) {
  object_of(profiler).set_mode(static_cast<ZoneMode>(mode));
}

zt_zone_mode zt_profiler_mode(const zt_profiler* profiler) {
  return static_cast<zt_zone_mode>(object_of(profiler).mode());
}

void zt_profiler_reset(zt_profiler* profiler, const zt_profiler_options* options) {
  options != nullptr ? object_of(profiler).reset(options_of(options)) : object_of(profiler).reset();
}

int zt_profiler_start_sampling(zt_profiler* profiler, int64_t interval_ns, zt_error* error) {
  return status_of(object_of(profiler).start_sampling(nanoseconds(interval_ns)), error);
}

void zt_profiler_stop_sampling(zt_profiler* profiler) { object_of(profiler).stop_sampling(); }

int zt_profiler_is_sampling(const zt_profiler* profiler) { return object_of(profiler).is_sampling() ? 1 : 0; }

uint64_t zt_profiler_ticks(const zt_profiler* profiler) { return object_of(profiler).ticks(); }

void zt_profiler_name_thread(zt_profiler* profiler, const char* name) {
  object_of(profiler).name_thread(text_of(name));
}

zt_zone_stack* zt_zone_stack_create(zt_profiler* profiler, const char* name) {
  return reinterpret_cast<zt_zone_stack*>(new ZoneStack(object_of(profiler), text_of(name)));
}

void zt_zone_stack_destroy(zt_zone_stack* stack) { delete reinterpret_cast<ZoneStack*>(stack); }

zt_zone_stack* zt_profiler_switch_stack(zt_profiler* profiler, zt_zone_stack* stack) {
  return reinterpret_cast<zt_zone_stack*>(
      object_of(profiler).switch_stack(reinterpret_cast<ZoneStack*>(stack)));
}

int64_t zt_now_ns() { return steady_now(); }

void zt_profiler_add_span(zt_profiler* profiler, const char* track, const char* path, int64_t start_ns,
                          int64_t duration_ns) {
  object_of(profiler).add_span(text_of(track), text_of(path),
                               std::chrono::steady_clock::time_point(nanoseconds(start_ns)),
                               nanoseconds(duration_ns));
}

int zt_profiler_start_timeline(zt_profiler* profiler, size_t zones_per_thread, zt_error* error) {
  return status_of(object_of(profiler).start_timeline(zones_per_thread), error);
}

void zt_profiler_stop_timeline(zt_profiler* profiler) { object_of(profiler).stop_timeline(); }

int zt_profiler_write_timeline(const zt_profiler* profiler, const char* file, zt_error* error) {
  return status_of(object_of(profiler).write_timeline(path_of(file)), error);
}

int zt_profiler_set_budget(zt_profiler* profiler, const char* zone, int64_t budget_ns, const char* file,
                           size_t max_files, zt_error* error) {
  return status_of(
      object_of(profiler).set_budget(text_of(zone), nanoseconds(budget_ns), path_of(file), max_files), error);
}

int zt_profiler_start_markers(zt_profiler* profiler, const char* file, zt_error* error) {
  return status_of(object_of(profiler).start_markers(path_of(file)), error);
}

void zt_profiler_stop_markers(zt_profiler* profiler) { object_of(profiler).stop_markers(); }

zt_profile* zt_profiler_snapshot(const zt_profiler* profiler) {
  return profile_for_c(object_of(profiler).snapshot());
}

void zt_profile_destroy(zt_profile* profile) { delete profile; }

uint64_t zt_profile_ticks(zt_profile* profile) { return profile->profile.ticks(); }

size_t zt_profile_path_count(zt_profile* profile) { return profile->paths.size(); }

const zt_path* zt_profile_path(zt_profile* profile, size_t index) {
  return at_or_null(profile->paths, index);
}

const zt_path* zt_profile_hot_spot(zt_profile* profile, size_t rank) {
  return rank < profile->paths.size() ? profile->hottest_first[rank] : nullptr;
}

zt_profile* zt_profile_thread(zt_profile* profile, size_t index) {
  if (profile->threads.empty()) {
    for (const Profile& part : profile->profile.threads()) profile->threads.emplace_back(profile_for_c(part));
  }
  return index < profile->threads.size() ? profile->threads[index].get() : nullptr;
}

const char* zt_profile_thread_name(zt_profile* profile) {
  return profile->keep(profile->profile.thread_name());
}

int64_t zt_profile_thread_id(zt_profile* profile) { return profile->profile.thread_id(); }

const char* zt_profile_folded(zt_profile* profile, zt_weight weight) {
  return profile->keep(profile->profile.folded(static_cast<Weight>(weight)));
}

const char* zt_profile_explain(zt_profile* profile) { return profile->keep(profile->profile.explain()); }

const char* zt_profile_json(zt_profile* profile) { return profile->keep(profile->profile.json()); }

void zt_profile_show(zt_profile* profile) { profile->profile.show(); }

int zt_profile_write_folded_to(zt_profile* profile, const char* file, zt_weight weight, zt_error* error) {
  return status_of(profile->profile.write_folded_to(path_of(file), static_cast<Weight>(weight)), error);
}

int zt_profile_write_json(zt_profile* profile, const char* file, zt_error* error) {
  return status_of(profile->profile.write_json(path_of(file)), error);
}

}  // extern "C"

}  // namespace zonetrace::c_api::profiling
