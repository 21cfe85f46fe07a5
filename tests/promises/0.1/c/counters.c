#include <math.h>

#include "program.h"

static void use_catalog(void) {
  zt_counter_catalog* catalog = zt_counters_list();
  size_t place = 0;
  while (!SAME(zt_counter_catalog_counter(catalog, place)->name, "cpu.time")) ++place;
  const zt_counter* time = zt_counter_catalog_counter(catalog, place);
  CHECK(SAME(time->unit, "ns") && time->portable && time->meaning != NULL && time->provider != NULL);
  CHECK(time->reason == NULL && time->remedy == NULL && !SAME(time->formula, ""));

  for (place = 0; !SAME(zt_counter_catalog_provider(catalog, place)->name, time->provider);) ++place;
  const zt_counter_provider* provider = zt_counter_catalog_provider(catalog, place);
  CHECK(provider->reason == NULL && !SAME(provider->remedy, "") && !SAME(provider->device, ""));
  CHECK(zt_counter_catalog_provider(catalog, SIZE_MAX) == NULL);
  zt_counter_catalog_free(catalog);
}

static void use_set(zt_counter_scope scope) {
  const char* names[] = {"wall.time", "mali.NO_SUCH", "nonsense"};
  const zt_counter_options options = {.scope = scope, .pid = 0, .user_only = 1};
  zt_error error;
  CHECK(zt_counters_open(names, 3, NULL, &error) == NULL && strstr(error.message, "nonsense"));

  zt_counter_set* set = zt_counters_open(names, 2, &options, &error);
  CHECK(set != NULL && zt_counters_is_open(set, 0) && !zt_counters_is_open(set, 1));
  for (const int64_t start = zt_now_ns(); zt_now_ns() == start;) continue;
  zt_counters_collect(set);
  zt_counters_sample(set);
  const zt_counter_reading* time = zt_counters_reading(set, 0);
  CHECK(SAME(time->name, "wall.time") && SAME(time->unit, "ns") && time->value > 0 && time->share == 1);
  CHECK(time->reason == NULL && time->remedy == NULL && zt_counters_total(set, 0)->value == time->value);
  CHECK(isnan(zt_counters_reading(set, 1)->value) && zt_counters_reading(set, 1)->reason != NULL);
  CHECK(zt_counters_reading(set, 2) == NULL && zt_counters_total(set, 2) == NULL);
  CHECK(zt_counters_note(set, SIZE_MAX) == NULL);
  zt_counters_free(set);
}

static void count_in_a_zone(void) {
  const zt_profiler_options options = {.counters = "cpu.time"};
  zt_profiler* profiler = zt_profiler_create(&options);
  zt_profiler_enter_counters(profiler, "frame");
  zt_profiler_leave(profiler);
  zt_profile* profile = zt_profiler_snapshot(profiler);
  const zt_path* frame = zt_profile_path(profile, 0);
  const zt_zone_count* count = frame->counters;
  CHECK(frame->counter_count == 1 && frame->ipc == -1 && SAME(count->name, "cpu.time"));
  CHECK(count->calls == 1 && count->value >= 0 && count->share <= 1);
  zt_profile_destroy(profile);
  zt_profiler_destroy(profiler);
}

void use_counters(void) {
  use_catalog();
  use_set(ZT_SCOPE_THREAD);
  use_set(ZT_SCOPE_PROCESS);
  const char* name = "cpu.time";
  const zt_counter_options of_no_child = {.scope = ZT_SCOPE_COMMAND};
  CHECK(zt_counters_open(&name, 1, &of_no_child, NULL) == NULL);
  count_in_a_zone();
}
