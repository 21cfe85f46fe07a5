#include <numeric>

#include "runtime/tuner/impl.hpp"
#include "tuner/scenarios.hpp"
#include "tuner/support.hpp"

namespace zonetrace::tuner_tests {
namespace {

using namespace worlds;

template <class World>
World named(const std::vector<World>& all, std::string_view name) {
  return *std::find_if(all.begin(), all.end(), [&](const World& world) { return world.name == name; });
}

ChoiceOutcome choose_in(const ChoiceWorld& world, std::uint64_t seed) {
  Choice choice("simulated", option_names(world.phases[0].size()), {.seed = seed});
  return play(world, choice, seed);
}

TEST(TunerChoice, StaysCloseToTheOracle) {
  const std::pair<std::string_view, double> cases[] = {
      {"steady", 1.03},     {"shuffled twice", 1.08}, {"all change, 4 frames late", 1.08},
      {"throttling", 1.04}, {"slow spells", 1.04},    {"warm-up", 1.06},
      {"own tail", 1.08}};
  for (const auto& [name, most] : cases) {
    const ChoiceWorld world = named(plain_scenarios().choices, name);
    double tuner = 0, fixed = 0;
    for (const int seed : {1, 2, 3}) {
      const ChoiceOutcome outcome = choose_in(world, seed);
      tuner += outcome.policy / 3;
      fixed += outcome.best_fixed / 3;
    }
    EXPECT_LT(tuner, world.phases.size() > 1 ? std::min(most, fixed) : most) << name;
  }
}

TEST(TunerChoice, KeepsExplorationUnderItsCap) {
  const double costs[] = {1, 1.2, 1.5, 2, 100};
  constexpr int decisions = 10'000;
  for (const double cap : {0.0, 0.01, 0.05}) {
    for (const std::uint64_t seed : {1, 2, 3, 4}) {
      Choice choice("simulated", option_names(5), {.seed = seed, .exploration = cap});
      NoiseSource noise({.sigma = 0.3, .spike_rate = 0.02}, seed);
      int runs[5] = {};
      double added = 0;
      for (int i = 0; i < decisions; ++i) {
        const Pick pick = choice.pick();
        const bool first_look = ++runs[pick.index] <= 2;
        if (pick.trial && !first_look) added += costs[pick.index] - 1;
        choice.report(pick, costs[pick.index] * noise.next());
      }
      EXPECT_LE(added / decisions, cap) << seed;
      EXPECT_LE(runs[4], 3) << cap;
    }
  }
}

TEST(TunerChoice, TakesCostsOfAnySignAndSize) {
  const std::vector<double> cases[] = {
      {5, 0, 2}, {-1, -30, 4}, {3e-20, 1e-20, 2e-20}, {3e40, 1e40, 1e90}, {0, -1, 0}};
  for (const std::vector<double>& costs : cases) {
    Choice sort = three_sorts();
    teach(sort, costs, 300);
    EXPECT_EQ(sort.best().index, 1) << sort.explain();
    EXPECT_EQ(problem_of(three_sorts().load_json(sort.json())), "none");
  }
}

/// Of a Choice and a Fit among four options, of which the third is the cheapest.
std::vector<std::size_t> bests_after(int decisions, auto report) {
  constexpr double costs[] = {2, 1.3, 1, 4};
  Tuner tuners[] = {Choice("choice", option_names(4)), Fit("fit", {{"tile", 1, 4}})};
  std::vector<std::size_t> bests;
  for (Tuner& tuner : tuners) {
    NoiseSource noise({.sigma = 0.05}, 1);
    for (int i = 0; i < decisions; ++i) {
      const Pick pick = tuner.pick();
      tuner.report(pick, report(i, costs[pick.index] * noise.next()));
    }
    bests.push_back(tuner.best().index);
  }
  return bests;
}

TEST(Tuner, RecoversFromAStrayCostThatDwarfsTheRest) {
  for (const double stray : {0.0, -1.0}) {
    const auto seconds = [&](int i, double cost) { return i < 3 ? stray : cost / 1000; };
    EXPECT_EQ(bests_after(400, seconds), std::vector<std::size_t>(2, 2)) << stray;
  }
}

TEST(Tuner, LearnsFromOneRunInMany) {
  for (const int spacing : {10, 60}) {
    const auto sampled = [&](int i, double cost) { return i % spacing == 0 ? cost : NAN; };
    EXPECT_EQ(bests_after(60 * spacing, sampled), std::vector<std::size_t>(2, 2)) << spacing;
  }
}

TEST(TunerChoice, LeavesOutCostsThatAreNoNumbers) {
  Choice sort = three_sorts();
  const std::vector<int> picks = teach(sort, {2, 1, NAN}, 2000);
  EXPECT_EQ(sort.best().index, 1);
  EXPECT_LT(picks[2], 40);
  EXPECT_HAS(notes_of(sort), "had no finite cost");
}

TEST(TunerChoice, LeavesAFirstOptionThatNeverReports) {
  Choice sort = three_sorts();
  const std::vector<int> picks = teach(sort, {NAN, 1, 2}, 2000);
  EXPECT_EQ(sort.best().index, 1);
  EXPECT_LT(picks[0], 200);
}

TEST(TunerChoice, TakesReportsInAnyOrderOrNever) {
  Choice sort = three_sorts();
  for (int frame = 0; frame < 100; ++frame) {
    std::vector<Pick> picks(7);
    for (Pick& pick : picks) pick = sort.pick();
    for (int i = 6; i > 0; --i) sort.report(picks[i], picks[i].index == 2 ? 1 : 2);
  }
  EXPECT_EQ(sort.best().index, 2);
}

TEST(Tuner, CrownsAClearWinnerSoonHoweverLateTheCosts) {
  for (std::size_t delay = 0; delay <= 8; ++delay) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      Tuner tuners[] = {Choice("choice", {"slow", "fast"}, {.seed = seed}),
                        Fit("fit", {{"tile", 1, 2}}, {.seed = seed})};
      for (Tuner& tuner : tuners) {
        Mail mail(tuner, delay);
        for (std::size_t i = 0; i < 12 + 4 * delay; ++i) {
          const Pick pick = tuner.pick();
          mail.post(pick, pick.index == 1 ? 1 : 2);
        }
        EXPECT_EQ(tuner.best().index, 1) << "with costs " << delay << " picks late";
      }
    }
  }
}

TEST(TunerChoice, RepeatsFromASeed) {
  const ChoiceWorld world{.phases = {{1, 1.05, 1.1}}, .noise = {.sigma = 0.2}, .decisions = 2000};
  const auto runs_with = [&](std::uint64_t seed) {
    Choice sort = three_sorts({.seed = seed});
    return play(world, sort, 1).runs;
  };
  EXPECT_EQ(runs_with(1), runs_with(1));
  EXPECT_NE(runs_with(1), runs_with(2));
}

TEST(TunerContexts, AreLearntApart) {
  Choice sort = three_sorts({.max_contexts = 3});
  teach(sort, {1, 2, 3}, 100, {.size = 10});
  teach(sort, {3, 1, 2}, 100, {.size = 5000});
  teach(sort, {3, 2, 1}, 100, {.size = 10, .key = "sorted"});
  EXPECT_EQ(sort.best({.size = 15}).index, 0);
  EXPECT_EQ(sort.best({.size = 8000}).index, 1);
  EXPECT_EQ(sort.best({.size = 8, .key = "sorted"}).index, 2);
  EXPECT_EQ(sort.best({.size = 1 << 30}).index, 1) << "the nearest size";
  for (const char* key : {"a", "b", "c"}) teach(sort, {3, 2, 1}, 30, {.key = key});
  EXPECT_HAS(sort.explain(), "For all further contexts, it chose merge");
}

TEST(TunerContexts, CompareCostsForEachUnitOfWork) {
  Choice sort = three_sorts();
  for (int i = 0; i < 100; ++i) {
    const double work = 1 + i * 37 % 100;
    const Pick pick = sort.pick({.work = work});
    sort.report(pick, work * (pick.index == 2 ? 6 : 8));
  }
  EXPECT_HAS(sort.explain(), "It chose merge, which costs 25% less than the first option (insertion).");
}

TEST(TunerContexts, FollowTheClassOfCore) {
  static cpu::CoreClass now;
  Choice sort = three_sorts({.by_core_class = true});
  tuning::TunerImpl::of(sort).current_class = [] { return std::optional(now); };
  now = cpu::CoreClass::efficiency;
  const Pick moved = sort.start();
  now = cpu::CoreClass::prime;
  sort.finish(moved);
  EXPECT_HAS(sort.explain(), "measured nothing yet");
  teach(sort, {3, 1, 2});
  now = cpu::CoreClass::efficiency;
  teach(sort, {3, 2, 1});
  EXPECT_HAS(sort.explain(), "For prime cores, it chose radix");
  EXPECT_HAS(sort.explain(), "For efficiency cores, it chose merge");
}

TEST(TunerFit, FindsTheOptimumByOrder) {
  for (const char* name : {"bowl", "tile", "valley of two", "rugged", "moving"}) {
    const FitWorld world = named(plain_scenarios().fits, name);
    double excess = 0;
    for (int seed = 1; seed <= 8; ++seed) {
      Fit fit("simulated", ranges_of(world), {.seed = 1});
      excess += (play(world, fit, seed).last - 1) / 8;
    }
    EXPECT_LT(excess, 0.05) << name;
  }
}

TEST(TunerFit, StaysAwayFromValuesThatFail) {
  Fit fit("tiles", {Range::doubling("tile", 1, 1024), {"threads", 1, 8}});
  int failures = 0;
  for (int i = 0; i < 1000; ++i) {
    const Pick pick = fit.pick();
    if (pick.values[0] > 16) {
      fit.fail(pick, "out of memory");
      ++failures;
    } else {
      fit.report(pick, 16.0 / pick.values[0] + std::abs(pick.values[1] - 3));
    }
  }
  EXPECT_EQ(fit.label(fit.best()), "tile=16 threads=3");
  EXPECT_LE(failures, 6 * 8) << "each at most once";
}

TEST(TunerBudget, HoldsItsLimitWithoutFlicker) {
  for (const char* name : {"step", "step and back, 3 frames late", "step, squares", "cliff"}) {
    const BudgetWorld world = named(plain_scenarios().budgets, name);
    Budget budget("simulated", {"quality", 1, world.levels}, 1.0);
    const BudgetOutcome outcome = play(world, budget, 1);
    EXPECT_LT(outcome.over, 0.02) << name;
    EXPECT_GT(outcome.quality, 0.9) << name;
    EXPECT_LT(outcome.turns, 20) << name;
  }
}

TEST(TunerBudget, BacksOffQuicklyAndClimbsSlowly) {
  Budget budget("solver", {"iterations", 1, 100}, 50.0);
  const auto after = [&](int frames, double load = 1) {
    for (int i = 0; i < frames; ++i) {
      const Pick pick = budget.pick();
      budget.report(pick, pick.value * load);
    }
    return budget.best().value;
  };
  EXPECT_NEAR(after(1000), 48, 2);
  EXPECT_LE(after(4, 2), 25);
  const int low = after(200, 2);
  EXPECT_EQ(after(20), low);
  EXPECT_NEAR(after(1000), 48, 2);

  budget.set_thermal_headroom(0.95);
  budget.set_thermal_headroom(NAN);
  EXPECT_NEAR(after(2), 35, 3);
  EXPECT_HAS(notes_of(budget), "aims at 74% of the limit");
  budget.set_thermal_headroom(0.5);
  EXPECT_NEAR(after(1000), 48, 2);

  budget.set_limit(20);
  EXPECT_NEAR(after(200), 19, 1);
  budget.set_limit(1000);
  ASSERT_TRUE(budget.fail("iterations=60"));
  EXPECT_EQ(after(1000), 59);
}

}  // namespace
}  // namespace zonetrace::tuner_tests
