#include "program.h"

static const int64_t hour = INT64_C(3600000000000);

static int file_has(const char* name, const char* part) {
  static char text[1 << 16];
  FILE* file = fopen(name, "rb");
  CHECK(file != NULL);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  fclose(file);
  return strstr(text, part) != NULL;
}

static void record_zones(zt_profiler* profiler) {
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

  zt_zone_stack* stack = zt_zone_stack_create(profiler, "job");
  CHECK(zt_profiler_switch_stack(profiler, stack) == NULL);
  zt_profiler_enter(profiler, "work");
  CHECK(zt_profiler_switch_stack(profiler, NULL) == stack);
  zt_zone_stack_destroy(stack);
  zt_profiler_add_span(profiler, "GPU", "pass", zt_now_ns(), hour);
}

static void check_paths(zt_profile* profile) {
  CHECK(zt_profile_path_count(profile) == 6 && zt_profile_path(profile, 6) == NULL);
  const zt_path* load = zt_profile_path(profile, 1);
  CHECK(SAME(load->path, "frame;load") && SAME(load->name, "load") && load->depth == 1);
  CHECK(load->calls == 1 && load->open_calls == 0 && load->samples == 0 && !load->estimated);
  CHECK(load->min_ns >= 0 && load->max_ns == load->min_ns);
  CHECK(load->p50_ns == -1 && load->p90_ns == -1 && load->p99_ns == -1);

  const zt_causes* causes = load->causes;
  CHECK(causes != NULL && zt_profile_path(profile, 0)->causes == NULL);
  CHECK(causes->calls == 1 && causes->on_cpu_ns >= 0 && causes->off_cpu_ns >= 0);
  CHECK(causes->waiting_for_cpu_ns == -1 ||
        causes->waiting_for_cpu_ns + causes->asleep_ns == causes->off_cpu_ns);
  CHECK((causes->voluntary_switches == -1) == (causes->involuntary_switches == -1));
  CHECK((causes->minor_faults == -1) == (causes->major_faults == -1) && causes->migrations >= -1);

  const zt_path* hottest = zt_profile_hot_spot(profile, 0);
  CHECK(SAME(hottest->path, "GPU;pass") && hottest->total_ns == hour && hottest->self_ns == hour);
  CHECK(SAME(zt_profile_thread_name(zt_profile_thread(profile, 0)), "c"));
  CHECK(zt_profile_thread_id(zt_profile_thread(profile, 2)) == 0 && zt_profile_thread(profile, 3) == NULL);
}

static void check_reports(zt_profile* profile) {
  zt_error error;
  CHECK(SAME(zt_profile_folded(profile, ZT_WEIGHT_CALLS),
             "frame 1\nframe;load 1\nframe;_overflow 1\nwork 1\nGPU;pass 1\n"));
  CHECK(SAME(zt_profile_folded(profile, ZT_WEIGHT_SAMPLES), ""));
  CHECK(strstr(zt_profile_folded(profile, ZT_WEIGHT_MILLISECONDS), "GPU;pass 3600000\n"));
  CHECK(strstr(zt_profile_folded(profile, ZT_WEIGHT_MICROSECONDS), "GPU;pass 3600000000\n"));
  CHECK(strstr(zt_profile_folded(profile, ZT_WEIGHT_NANOSECONDS), "GPU;pass 3600000000000\n"));
  CHECK(strstr(zt_profile_explain(profile), "pass") && strstr(zt_profile_json(profile), "zonetrace-profile"));
  zt_profile_show(profile);
  const zt_weight weight = ZT_WEIGHT_AUTOMATIC;
  CHECK(zt_profile_write_folded_to(profile, "c.folded", weight, NULL) == 0);
  CHECK(file_has("c.folded", "GPU;pass 3600000\n"));
  CHECK(zt_profile_write_json(profile, "c.json", &error) == 0 && file_has("c.json", "\"pass\""));
  CHECK(zt_profile_write_json(profile, "no such folder/x", &error) == -1);
  CHECK(strstr(error.message, "no such folder"));
}

static void sample_and_mark(zt_profiler* profiler) {
  const zt_profiler_options options = {.max_depth = 1, .mode = ZT_MODE_SAMPLED};
  zt_error error;
  zt_profiler_reset(profiler, &options);
  CHECK(zt_profiler_mode(profiler) == ZT_MODE_SAMPLED);
  CHECK(zt_profiler_start_sampling(profiler, 0, &error) == -1);
  CHECK(zt_profiler_start_sampling(profiler, 1000000, NULL) == 0 && zt_profiler_is_sampling(profiler));
  while (zt_profiler_ticks(profiler) == 0) continue;
  zt_profiler_stop_sampling(profiler);
  zt_profile* profile = zt_profiler_snapshot(profiler);
  CHECK(zt_profile_ticks(profile) == zt_profiler_ticks(profiler));
  zt_profile_destroy(profile);

  zt_profiler_set_mode(profiler, ZT_MODE_TIMED);
  remove("c-markers.txt");
  CHECK(zt_profiler_start_timeline(profiler, 8, NULL) == 0);
  CHECK(zt_profiler_set_budget(profiler, "marked", hour, "c-slow.json", 1, NULL) == 0);
  CHECK(zt_profiler_start_markers(profiler, "c-markers.txt", NULL) == 0);
  zt_profiler_enter(profiler, "marked");
  zt_profiler_enter(profiler, "too deep");
  zt_profiler_leave(profiler);
  zt_profiler_leave(profiler);
  zt_profiler_stop_markers(profiler);
  zt_profiler_stop_timeline(profiler);
  CHECK(zt_profiler_write_timeline(profiler, "c-timeline.json", NULL) == 0);
  CHECK(file_has("c-timeline.json", "\"marked\"") && file_has("c-timeline.json", "\"_overflow\""));
  zt_profiler_set_mode(profiler, ZT_MODE_OFF);
  const zt_zone_mode mode = zt_profiler_mode(profiler);
  CHECK(mode == ZT_MODE_OFF);
}

void use_profiler(void) {
  const zt_profiler_options options = {.max_paths = 2, .no_percentiles = 1};
  zt_profiler* profiler = zt_profiler_create(&options);
  record_zones(profiler);
  zt_profile* profile = zt_profiler_snapshot(profiler);
  sample_and_mark(profiler);
  zt_profiler_destroy(profiler);
  CHECK(file_has("c-markers.txt", "|marked\n"));
  check_paths(profile);
  check_reports(profile);
  zt_profile_destroy(profile);

  zt_profiler_destroy(zt_profiler_default());
  zt_profiler_enter(zt_profiler_default(), "still there");
  CHECK(zt_profiler_depth(zt_profiler_default()) == 1);
}
