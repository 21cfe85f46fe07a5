#include <string.h>

#include "zonetrace/c/tuner.h"

#define CHECK(condition) \
  if (!(condition)) return #condition

static const char* choose(void) {
  const char* const names[] = {"insertion", "radix", "merge"};
  const zt_tuner_options options = {.seed = 1, .tag = "build 7"};
  const zt_context large = {.size = 5000};
  zt_error error;
  char text[4096];
  CHECK(zt_choice_create("sort", names, 0, NULL, &error) == NULL && strstr(error.message, "1 to 256"));
  zt_tuner* sort = zt_choice_create("sort", names, 3, &options, &error);
  for (int i = 0; i < 100; ++i) {
    const zt_pick pick = zt_tuner_pick(sort, &large);
    zt_tuner_report_time(sort, &pick, pick.index == 1 ? 50000 : 100000);
  }
  const zt_pick best = zt_tuner_best(sort, &large);
  CHECK(zt_tuner_label(sort, &best, NULL, 0) == 5);
  CHECK(zt_tuner_label(sort, &best, text, 4) == 5 && strcmp(text, "rad") == 0);
  CHECK(zt_tuner_explain(sort, text, sizeof text) > 0 && strstr(text, "10 ns") && strstr(text, "build 7"));

  zt_tuner_json(sort, text, sizeof text);
  zt_tuner_reset(sort);
  CHECK(zt_tuner_best(sort, &large).index == 0);
  CHECK(zt_tuner_load_json(sort, text, NULL) == 0 && zt_tuner_best(sort, &large).index == 1);
  CHECK(zt_tuner_save(sort, "no such folder/state.json", &error) == -1 &&
        strstr(error.message, "cannot write"));
  CHECK(zt_tuner_load(sort, "no such file", &error) == -1 && strstr(error.message, "set aside"));

  zt_tuner_fail(sort, &best, NULL);
  CHECK(zt_tuner_fail_option(sort, "insertion", "too slow", NULL) == 0);
  zt_tuner_freeze(sort, 1);
  CHECK(zt_tuner_pick(sort, NULL).index == 2);
  CHECK(zt_tuner_force(sort, "radix", NULL) == 0 && zt_tuner_pick(sort, NULL).index == 1);
  CHECK(zt_tuner_notes(sort, text, sizeof text) > 0 && strstr(text, "the program forces radix\n"));
  zt_tuner_destroy(sort);
  return NULL;
}

static const char* fit_and_hold(void) {
  const int counts[] = {1, 2, 4, 8};
  const zt_range ranges[] = {{"tile", 8, 64, 8},
                             {.name = "threads", .values = counts, .count = 4, .start = counts}};
  zt_tuner* fit = zt_fit_create("blur", ranges, 2, NULL, NULL);
  const zt_pick first = zt_tuner_start(fit, NULL);
  zt_tuner_finish(fit, &first);
  CHECK(first.values[0] == 32 && first.values[1] == 1);
  char text[1024];
  CHECK(zt_tuner_explain(fit, text, sizeof text) > 0 && strstr(text, "1 run;"));
  zt_tuner_destroy(fit);

  const zt_range iterations = {"iterations", 1, 100};
  zt_tuner* budget = zt_budget_create("solver", &iterations, 1, NULL, NULL);
  zt_budget_set_limit(budget, 100);
  zt_budget_set_thermal_headroom(budget, 2);
  for (int i = 0; i < 500; ++i) {
    const zt_pick pick = zt_tuner_pick(budget, NULL);
    zt_tuner_report(budget, &pick, pick.value);
  }
  const int held = zt_tuner_best(budget, NULL).value;
  CHECK(held > 40 && held <= 50);
  zt_tuner_destroy(budget);
  return NULL;
}

const char* use_tuners_from_c(void) {
  const char* failure = choose();
  return failure != NULL ? failure : fit_and_hold();
}
