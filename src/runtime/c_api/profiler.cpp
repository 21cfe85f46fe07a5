#include "zonetrace/c/profiler.h"

#include "runtime/c_api/plain_values.hpp"
#include "runtime/counters/names.hpp"
#include "runtime/profiler/impl.hpp"

namespace zonetrace::c_api::profiling {
namespace {

using std::chrono::nanoseconds;

static_assert(static_cast<int>(ZoneMode::off) == ZT_MODE_OFF);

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
  object_of(profiler).add_span(text_of(track), text_of(path), zones::steady_time_of(start_ns),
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

}  // extern "C"

}  // namespace zonetrace::c_api::profiling
