/* Uses the C API as a C program would. */
#include <string.h>

#include "zonetrace/zonetrace.h"

#define CHECK(condition) \
  if (!(condition)) return #condition

static const char* check_reports(zt_profile* profile, const char* file) {
  const zt_path* inner = zt_profile_path(profile, 1);
  zt_error error;
  CHECK(zt_profile_path_count(profile) == 6 && zt_profile_path(profile, 6) == NULL);
  CHECK(strcmp(inner->path, "frame;load") == 0 && strcmp(inner->name, "load") == 0 && inner->depth == 1);
  CHECK(inner->calls == 1 && inner->causes != NULL && inner->causes->calls == 1);
  CHECK(inner->max_ns >= 0 && inner->p50_ns == -1);
  CHECK(zt_profile_path(profile, 0)->causes == NULL);
  CHECK(strcmp(zt_profile_hot_spot(profile, 0)->path, "GPU;pass") == 0);
  CHECK(strcmp(zt_profile_folded(profile, ZT_WEIGHT_CALLS),
               "frame 1\nframe;load 1\nframe;_overflow 1\nwork 1\nGPU;pass 1\n") == 0);
  CHECK(strstr(zt_profile_explain(profile), "The most time is in GPU;pass") != NULL);
  CHECK(strcmp(zt_profile_thread_name(zt_profile_thread(profile, 0)), "c") == 0);
  CHECK(zt_profile_thread_id(zt_profile_thread(profile, 2)) == 0 && zt_profile_thread(profile, 3) == NULL);
  CHECK(strstr(zt_profile_json(profile), "zonetrace-profile") != NULL);
  CHECK(zt_profile_write_folded_to(profile, file, ZT_WEIGHT_AUTOMATIC, NULL) == 0);
  CHECK(zt_profile_write_json(profile, "no such folder/x", &error) == -1);
  CHECK(strstr(error.message, "no such folder") != NULL);
  return "";
}

static const char* record(zt_profiler* profiler, const char* file) {
  zt_zone_stack* stack = NULL;
  zt_error error;
  CHECK(zt_profiler_start_sampling(profiler, 0, &error) == -1 && strstr(error.message, "interval") != NULL);
  CHECK(zt_profiler_start_sampling(profiler, 1000000, NULL) == 0 && zt_profiler_is_sampling(profiler));
  while (zt_profiler_ticks(profiler) == 0) continue;
  zt_profiler_stop_sampling(profiler);
  CHECK(zt_profiler_start_timeline(profiler, 8, NULL) == 0);
  CHECK(zt_profiler_set_budget(profiler, "unused", 1000, file, 1, NULL) == 0);
  CHECK(zt_profiler_start_markers(profiler, file, NULL) == 0);
  zt_profiler_stop_markers(profiler);

  zt_profiler_name_thread(profiler, "c");
  zt_profiler_enter(profiler, "forgotten");
  zt_profiler_leave(profiler);
  zt_profiler_reset(profiler, NULL);
  zt_profiler_enter(profiler, "frame");
  zt_profiler_enter_why(profiler, "load");
  CHECK(zt_profiler_depth(profiler) == 2);
  zt_profiler_leave(profiler);
  zt_profiler_enter(profiler, NULL);
  zt_profiler_leave(profiler);
  zt_profiler_leave(profiler);

  stack = zt_zone_stack_create(profiler, "job");
  zt_profiler_switch_stack(profiler, stack);
  zt_profiler_enter(profiler, "work");
  CHECK(zt_profiler_switch_stack(profiler, NULL) == stack);
  zt_zone_stack_destroy(stack);
  zt_profiler_add_span(profiler, "GPU", "pass", zt_now_ns(), INT64_C(1000000000000));
  zt_profiler_stop_timeline(profiler);
  CHECK(zt_profiler_write_timeline(profiler, "no such folder/x", NULL) == -1);
  zt_profiler_set_mode(profiler, ZT_MODE_OFF);
  CHECK(zt_profiler_mode(profiler) == ZT_MODE_OFF);
  return "";
}

/* Gives the check that failed, or "". */
const char* use_profiler_from_c(const char* file) {
  const zt_profiler_options options = {.max_paths = 2, .no_percentiles = 1};
  zt_profiler* profiler = zt_profiler_create(&options);
  const char* failed = record(profiler, file);
  zt_profile* profile = zt_profiler_snapshot(profiler);
  zt_profiler_destroy(profiler);
  if (*failed == '\0') failed = check_reports(profile, file);
  zt_profile_destroy(profile);
  return failed;
}
