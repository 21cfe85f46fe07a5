#include <math.h>
#include <string.h>

#include "zonetrace/zonetrace.h"

#define CHECK(condition) \
  if (!(condition)) return #condition

/* Gives the first check that fails, or "". */
const char* use_counters_from_c(void) {
  const char* names[] = {"wall.time", "mali.NO_SUCH", "nonsense"};
  zt_error error;
  CHECK(zt_counters_open(names, 3, NULL, &error) == NULL && strstr(error.message, "nonsense") != NULL);

  zt_counter_set* set = zt_counters_open(names, 2, NULL, &error);
  CHECK(set != NULL && zt_counters_is_open(set, 0) && !zt_counters_is_open(set, 1));
  zt_counter_catalog* catalog = zt_counters_list();
  zt_counters_collect(set);
  zt_counters_sample(set);
  const zt_counter_reading* time = zt_counters_reading(set, 0);
  const zt_counter_reading* missing = zt_counters_reading(set, 1);
  CHECK(time->value > 0 && time->reason == NULL && strcmp(time->unit, "ns") == 0);
  CHECK(isnan(missing->value) && missing->reason != NULL);
  CHECK(zt_counters_total(set, 0)->value == time->value);
  CHECK(zt_counters_reading(set, 2) == NULL && zt_counters_total(set, 2) == NULL &&
        zt_counters_note(set, 9) == NULL);
  zt_counters_free(set);

  CHECK(strcmp(zt_counter_catalog_counter(catalog, 0)->name, "wall.time") == 0);
  CHECK(zt_counter_catalog_provider(catalog, 0) != NULL && zt_counter_catalog_provider(catalog, 99) == NULL);
  zt_counter_catalog_free(catalog);

  const zt_profiler_options options = {.counters = "cpu.time"};
  zt_profiler* profiler = zt_profiler_create(&options);
  zt_profiler_enter_counters(profiler, "frame");
  zt_profiler_leave(profiler);
  zt_profile* profile = zt_profiler_snapshot(profiler);
  const zt_path* frame = zt_profile_path(profile, 0);
  CHECK(frame->counter_count == 1 && strcmp(frame->counters[0].name, "cpu.time") == 0);
  CHECK(frame->counters[0].calls == 1 && frame->counters[0].value >= 0 && frame->ipc == -1);
  zt_profile_destroy(profile);
  zt_profiler_destroy(profiler);
  return "";
}
