#include "program.h"

static void choose(void) {
  static char text[1 << 16];
  const char* const names[] = {"insertion", "radix", "merge"};
  const zt_tuner_options options = {.seed = 1,
                                    .exploration = 0.1,
                                    .warm_up = -1,
                                    .cost = "time",
                                    .by_core_class = 0,
                                    .max_contexts = 8,
                                    .tag = "build 7"};
  const zt_context large = {.size = 5000, .key = "random", .work = 100};
  zt_error error;
  CHECK(zt_choice_create("sort", names, 0, NULL, &error) == NULL && strstr(error.message, "sort"));
  zt_tuner* sort = zt_choice_create("sort", names, 3, &options, &error);
  int trials = 0;
  for (int i = 0; i < 200; ++i) {
    const zt_pick pick = zt_tuner_pick(sort, &large);
    trials += pick.trial;
    zt_tuner_report_time(sort, &pick, pick.index == 1 ? 50000 : 100000);
  }
  const zt_pick best = zt_tuner_best(sort, &large);
  CHECK(trials > 0 && best.index == 1 && zt_tuner_label(sort, &best, NULL, 0) == 5);
  CHECK(zt_tuner_label(sort, &best, text, 4) == 5 && SAME(text, "rad"));
  CHECK(zt_tuner_explain(sort, text, sizeof text) > 0 && strstr(text, "radix"));

  remove("c-tuner.json");
  CHECK(zt_tuner_load(sort, "c-tuner.json", &error) == -1 &&
        zt_tuner_save(sort, "c-tuner.json", &error) == 0);
  CHECK(zt_tuner_save(sort, "no such folder/x", &error) == -1 && strstr(error.message, "no such folder"));
  CHECK(zt_tuner_json(sort, text, sizeof text) < sizeof text);
  zt_tuner_reset(sort);
  CHECK(zt_tuner_best(sort, &large).index == 0);
  CHECK(zt_tuner_load_json(sort, text, NULL) == 0 && zt_tuner_best(sort, &large).index == 1);
  zt_tuner_reset(sort);
  CHECK(zt_tuner_load(sort, "c-tuner.json", NULL) == 0 && zt_tuner_best(sort, &large).index == 1);

  zt_tuner_fail(sort, &best, NULL);
  CHECK(zt_tuner_fail_option(sort, "insertion", "too slow", NULL) == 0);
  zt_tuner_freeze(sort, 1);
  CHECK(zt_tuner_pick(sort, NULL).index == 2);
  CHECK(zt_tuner_force(sort, "radix", NULL) == 0 && zt_tuner_pick(sort, NULL).index == 1);
  CHECK(zt_tuner_notes(sort, text, sizeof text) > 0 && strstr(text, "radix"));
  zt_tuner_destroy(sort);
}

static void fit(void) {
  const int counts[] = {1, 2, 4, 8};
  const zt_range ranges[] = {{.name = "tile", .first = 8, .last = 56, .step = 8},
                             {.name = "threads", .values = counts, .count = 4, .start = counts}};
  zt_tuner* blur = zt_fit_create("blur", ranges, 2, NULL, NULL);
  const zt_pick first = zt_tuner_start(blur, NULL);
  zt_tuner_finish(blur, &first);
  CHECK(first.values[0] == 32 && first.values[1] == 1);
  zt_tuner_destroy(blur);
}

static void hold_a_budget(void) {
  const zt_range iterations = {"iterations", 1, 100};
  const zt_tuner_options options = {.caution = 5};
  zt_tuner* solver = zt_budget_create("solver", &iterations, 1, &options, NULL);
  zt_budget_set_limit(solver, 100);
  zt_budget_set_thermal_headroom(solver, 2);
  for (int i = 0; i < 1000; ++i) {
    const zt_pick pick = zt_tuner_pick(solver, NULL);
    zt_tuner_report(solver, &pick, pick.value);
  }
  const int held = zt_tuner_best(solver, NULL).value;
  CHECK(held > 30 && held <= 50);
  zt_tuner_destroy(solver);
}

void use_tuners(void) {
  choose();
  fit();
  hold_a_budget();
}
