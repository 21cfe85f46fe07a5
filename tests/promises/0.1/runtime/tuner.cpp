#include <cmath>
#include <zonetrace/cpu.hpp>
#include <zonetrace/tuner.hpp>

#include "program.hpp"

using zonetrace::Budget;
using zonetrace::Choice;
using zonetrace::Context;
using zonetrace::Fit;
using zonetrace::Pick;
using zonetrace::Range;

static void choose() {
  const zonetrace::TunerOptions options{.seed = 1,
                                        .exploration = 0.1,
                                        .warm_up = 0,
                                        .cost = "time",
                                        .by_core_class = false,
                                        .max_contexts = 8,
                                        .tag = "build 7"};
  const Context large{.size = 5000, .key = "random", .work = 100};
  Choice sort("sort", {"insertion", "radix", "merge"}, options);
  CHECK(sort.status() && !Choice("empty", {}).status());
  int trials = 0;
  for (int i = 0; i < 200; ++i) {
    const Pick pick = sort.pick(large);
    trials += pick.trial ? 1 : 0;
    sort.report(pick, pick.index == 1 ? 50us : 100us);
  }
  CHECK(trials > 0 && sort.label(sort.best(large)) == "radix" && has(sort.explain(), "radix"));

  const std::string state = sort.json();
  CHECK(sort.save("tuner.json"));
  sort.reset();
  CHECK(sort.best(large).index == 0 && sort.load_json(state) && sort.best(large).index == 1);
  sort.reset();
  CHECK(sort.load("tuner.json") && sort.best(large).index == 1);
  CHECK(!Choice("sort", {"insertion", "radix", "merge"}, {.tag = "build 8"}).load("tuner.json"));

  sort.freeze();
  CHECK(sort.run(
            large, [] { return 0; }, [] { return 1; }, [] { return 2; }) == 1);
  sort.freeze(false);
  sort.fail(sort.best(large), "out of memory");
  CHECK(sort.fail("insertion") && sort.run([] { return 0; }, [] { return 1; }, [] { return 2; }) == 2);
  CHECK(!sort.force("bogo") && sort.force("radix") && !sort.notes().empty());

  zonetrace::Tuner any = std::move(sort);
  CHECK(any.pick().index == 1);
  any = Choice("other", {"only"});
  CHECK(any.label(any.pick()) == "only");
}

static void fit() {
  const Range threads = Range::doubling("threads", 1, 8).starting_at(2);
  CHECK(threads.name == "threads" && threads.values == std::vector{1, 2, 4, 8} && threads.start == 2);
  CHECK(Range("listed", {3, 5, 9}).values.size() == 3);
  Fit blur("blur", {{"tile", 8, 56, 8}, threads}, {.seed = 1});
  const Pick first = blur.start();
  blur.finish(first);
  CHECK(first.value == 32 && first.values[1] == 2 && blur.label(first) == "tile=32 threads=2");

  blur.reset();
  for (int i = 0; i < 1000; ++i) {
    const Pick pick = blur.pick();
    blur.report(pick, 8.0 + std::abs(pick.values[0] - 16) + 4 * std::abs(pick.values[1] - 4));
  }
  blur.freeze();
  const auto product = [](int tile, int count) { return tile * count; };
  CHECK(blur.run(product) == 64 && blur.run({}, product) == 64);
}

static void hold_budgets() {
  Budget solver("solver", {"iterations", 1, 100}, 1ms, {.caution = 5}),
      plain("plain", {"level", 1, 100}, 1.0);
  solver.set_limit(100us);
  plain.set_limit(100);
  plain.set_thermal_headroom(2);
  for (int i = 0; i < 1000; ++i) {
    const Pick timed = solver.pick(), counted = plain.pick();
    solver.report(timed, timed.value * 2us);
    plain.report(counted, counted.value);
  }
  for (Budget* budget : {&solver, &plain}) {
    budget->freeze();
    const int held = budget->run([](int value) { return value; });
    CHECK(held > 30 && held <= 50 && budget->run({}, [](int value) { return value; }) == held);
  }
}

/// The stored state, as this release would have written it on this machine.
static std::string stored_state() {
  const zonetrace::cpu::Info& info = zonetrace::cpu::info();
  std::string device;
  for (const std::string& part : {info.device, info.chip, info.architecture})
    device += part.empty() ? "" : part + ", ";
  device += std::to_string(info.cpus.size()) + " CPUs";
  const std::string stored_device = "Example phone, arm64, 8 CPUs";
  std::string state = text_of(STORED "/tuner.json");
  while (has(state, stored_device)) state.replace(state.find(stored_device), stored_device.size(), device);
  return state;
}

static void load_stored_state() {
  Choice sort("sort", {"insertion", "radix", "merge"}, {.tag = "1.0"});
  Fit blur("blur", {Range::doubling("tile", 8, 256), {"threads", 1, 4}});
  Budget solver("solver", {"iterations", 1, 40}, 4ms);
  const std::string state = stored_state();
  CHECK(sort.load_json(state) && blur.load_json(state) && solver.load_json(state));
  CHECK(sort.best({.size = 20}).index == 0 && sort.best({.size = 3000}).index == 1);
  CHECK(sort.best({.size = 3000, .key = "nearly sorted"}).index == 2);
  CHECK(blur.label(blur.best()) == "tile=64 threads=3" && has(blur.json(), "out of memory"));
  CHECK(solver.best().value == 16);
}

#ifndef _WIN32
static void obey_environment() {
  const auto picks_with_seed = [](std::uint64_t seed) {
    Choice choice("seeded", {"a", "b", "c", "d"}, {.seed = seed});
    std::string picks;
    for (int i = 0; i < 200; ++i) {
      const Pick pick = choice.pick();
      choice.report(pick, 1 + 0.01 * (i % 7));
      picks += choice.label(pick);
    }
    return picks;
  };
  const std::string by_seven = picks_with_seed(7);
  setenv("ZONETRACE_TUNER_SEED", "7", 1);
  setenv("ZONETRACE_TUNER_FORCE", "forced=b", 1);
  setenv("ZONETRACE_TUNER_FREEZE", "frozen", 1);
  Choice forced("forced", {"a", "b"}), frozen("frozen", {"a", "b"});
  for (int i = 0; i < 20; ++i) {
    const Pick pick = frozen.pick();
    frozen.report(pick, 1.0);
    CHECK(pick.index == 0 && forced.pick().index == 1);
  }
  CHECK(picks_with_seed(1) == by_seven);
}
#endif

void use_tuners() {
  choose();
  fit();
  hold_budgets();
  load_stored_state();
#ifndef _WIN32
  obey_environment();
#endif
}
