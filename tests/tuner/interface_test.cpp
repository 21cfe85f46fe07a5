#include <atomic>
#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "allocations.hpp"
#include "tuner/support.hpp"
#include "zonetrace/counters.hpp"

namespace zonetrace::tuner_tests {
namespace {

using namespace std::chrono_literals;

class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) { set(value); }
  ~Variable() { set(""); }

 private:
#ifdef _WIN32
  void set(const char* value) const { _putenv_s(name_, value); }
#else
  void set(const char* value) const { setenv(name_, value, 1); }
#endif
  const char* name_;
};

TEST(TunerRun, TimesOneOptionAndGivesItsResult) {
  Choice choice("wait", {"sleep", "return"});
  const auto sleep = [] {
    std::this_thread::sleep_for(2ms);
    return 0;
  };
  int returns = 0;
  for (int i = 0; i < 50; ++i) returns += choice.run(sleep, [] { return 1; });
  EXPECT_GT(returns, 35);
  EXPECT_HAS(choice.explain(), "The cost is time,");
  EXPECT_HAS(choice.explain(), " ms ");

  Fit fit("fit", {Range("a", 1, 9).starting_at(2), {"b", {30, 50, 70}}});
  EXPECT_EQ(fit.run([](int a, int b) { return a + b; }), 52);
  EXPECT_EQ(Budget("budget", {"quality", 3, 9}, 1ms).run([](int quality) { return quality; }), 3);
}

TEST(TunerRun, LearnsNothingFromARunThatThrows) {
  Choice choice("choice", {"only"});
  EXPECT_THROW(choice.run([] { throw std::runtime_error("no"); }), std::runtime_error);
  EXPECT_HAS(choice.explain(), "measured nothing yet");
}

TEST(TunerRun, SaysWhenAFunctionIsMissing) {
  Choice sort = three_sorts();
  for (int i = 0; i < 50; ++i) sort.run([] {}, [] {});
  EXPECT_HAS(notes_of(sort), "run() was ready for 2 of 3 options");
  EXPECT_EQ(teach(sort, {2, 2, 1})[2], 0);

  Choice mended = three_sorts();
  ASSERT_TRUE(mended.load_json(sort.json()));
  EXPECT_GT(teach(mended, {2, 2, 1}, 100, {.key = "new"})[2], 50);
}

TEST(Tuner, NamesAWrongArgumentAndStillPicks) {
  const auto check = [](Tuner tuner, const char* message, int value) {
    EXPECT_HAS(problem_of(tuner.status()), message);
    EXPECT_EQ(teach(tuner, {1})[0], 100);
    EXPECT_EQ(tuner.pick().value, value) << message;
  };
  check(Choice("c", {}), "tuner 'c': it needs 1 to 256 options", 0);
  check(Choice("c", {"a", "a"}), "a name of its own", 0);
  check(three_sorts({.exploration = 5}), "exploration must be from 0 to 1", 0);
  check(Fit("f", {}), "1 to 8 ranges", 0);
  check(Fit("f", {{"tile", 7, 2'000'000'000}}), "over 4,096 values", 7);
  check(Fit("f", {Range("tile", 1, 8).starting_at(9)}), "does not hold its start", 9);
  check(Budget("b", {"quality", 2, 8}, 0ms), "the limit must be above 0", 2);
}

TEST(Tuner, LeavesAFailedOptionAloneInEveryContext) {
  Choice sort = three_sorts();
  teach(sort, {3, 1, 2});
  sort.fail(sort.best(), "no memory");
  EXPECT_EQ(teach(sort, {3, 1, 2}, 2000)[1], 0);
  EXPECT_EQ(teach(sort, {3, 1, 2}, 100, {.size = 9})[1], 0);
  EXPECT_EQ(sort.best().index, 2);
  EXPECT_HAS(sort.explain(), "radix has failed: no memory.");
  EXPECT_HAS(problem_of(sort.fail("bubble")), "'bubble' is not among insertion, radix, merge");
  ASSERT_TRUE(sort.fail("merge") && sort.fail("insertion"));
  EXPECT_HAS(notes_of(sort), "every option has failed");
  EXPECT_LT(sort.pick().index, 3);
}

TEST(Tuner, FreezesForcesAndResets) {
  Choice sort = three_sorts();
  teach(sort, {3, 1, 2});
  sort.freeze();
  EXPECT_EQ(teach(sort, {1, 9, 1}, 500), (std::vector{0, 500, 0}));
  ASSERT_TRUE(sort.force("Merge"));
  EXPECT_EQ(sort.pick().index, 2);
  ASSERT_TRUE(sort.force(""));
  sort.freeze(false);
  EXPECT_HAS(sort.explain(), "\n100 runs;");

  const Pick stale = sort.pick();
  sort.reset();
  sort.report(stale, 1);
  sort.report(three_sorts().pick(), 1);
  sort.report(sort.best(), 1);
  EXPECT_HAS(sort.explain(), "measured nothing yet");
}

TEST(Tuner, ObeysTheEnvironment) {
  {
    const Variable force("ZONETRACE_TUNER_FORCE", "Sort = merge, blur=threads=2 tile=16,other=nothing");
    Choice sort = three_sorts();
    ASSERT_TRUE(sort.force("radix"));
    EXPECT_EQ(teach(sort, {1, 1, 9})[2], 100);
    Fit blur("blur", {Range::doubling("tile", 8, 64), {"threads", 1, 8}});
    EXPECT_EQ(blur.label(blur.pick()), "tile=16 threads=2");
    EXPECT_HAS(notes_of(Choice("other", {"a", "b"})), "'nothing' is not among a, b");
  }
  for (const char* value : {"1", "blur, sort", "0", "blur"}) {
    const Variable freeze("ZONETRACE_TUNER_FREEZE", value);
    Choice sort = three_sorts();
    sort.freeze(false);
    const bool frozen = value[0] == '1' || std::string_view(value).ends_with("sort");
    EXPECT_EQ(teach(sort, {3, 1, 2})[0] == 100, frozen) << value;
  }
  const auto state_with = [](std::uint64_t seed) {
    Choice sort = three_sorts({.seed = seed});
    teach(sort, {1, 1.01, 1.02}, 3000);
    return sort.json();
  };
  const std::string seven = state_with(7);
  EXPECT_NE(state_with(1), seven);
  const Variable seed("ZONETRACE_TUNER_SEED", "7");
  EXPECT_EQ(state_with(1), seven);
}

TEST(Tuner, AllocatesOnlyOnFirstSightOfAContext) {
  Tuner tuners[] = {three_sorts(), Fit("fit", {{"a", 1, 64}, {"b", 1, 64}}),
                    Budget("budget", {"q", 1, 64}, 30.0)};
  for (Tuner& tuner : tuners) {
    const Context context{.size = 100, .key = "a key that is too long to be kept inside a string"};
    const long at_start = allocations;
    tuner.finish(tuner.start(context));
    const long when_seen = allocations;
    for (int i = 0; i < 5000; ++i) {
      const Pick pick = tuner.pick(context);
      tuner.report(pick, 1 + std::abs(static_cast<int>(pick.index % 64) - i / 100) + i % 3);
      tuner.finish(tuner.start());
    }
    EXPECT_GT(when_seen, at_start);
    EXPECT_EQ(allocations, when_seen);
  }
}

TEST(Tuner, AllocatesOnceForAKeyPastItsContexts) {
  Choice sort = three_sorts({.max_contexts = 0});
  const Context context{.key = "a long key with a letter outside ASCII: \xc3\xa9"};
  sort.pick(context);
  const long when_seen = allocations;
  sort.report(sort.pick(context), 1);
  EXPECT_EQ(allocations, when_seen);
}

TEST(Tuner, ServesManyThreads) {
  for (const char* cost : {"time", "cpu.time"}) {
    Choice sort = three_sorts({.cost = cost});
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&, i] {
        teach(sort, {3, 1, 2}, 1000, {.key = "shared"});
        for (int run = 0; run < 50; ++run) sort.finish(sort.start({.size = 1U << i}));
        EXPECT_TRUE(three_sorts({.cost = cost}).load_json(sort.json()));
      });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_HAS(sort.explain(), "For \"shared\", it chose radix");
    EXPECT_HAS(sort.explain(), "\n4,000 runs;");
  }
}

TEST(TunerCost, CanBeACounter) {
#ifdef _WIN32
  GTEST_SKIP() << "Windows counts CPU time in ticks of 16 ms";
#endif
  const auto counter = counters::CounterSet::open({"cpu.time"});
  if (!counter || !counter->is_open(0)) GTEST_SKIP() << "a thread's CPU time is not counted here";
  const auto best_by = [](const char* cost) {
    Choice choice("wait", {"spin", "sleep"}, {.cost = cost});
    const auto spin = [] {
      auto own = counters::CounterSet::open({"cpu.time"});
      while (own->totals()[0].value.value_or(0) < 1e6) own->sample();
    };
    // Runs that are never finished, and one that is still under way, take nothing from the others.
    for (int i = 0; i < 10; ++i) (void)choice.start({.key = "lost"});
    const Pick outer = choice.start({.key = "outer"});
    for (int i = 0; i < 20; ++i) choice.run(spin, [] { std::this_thread::sleep_for(4ms); });
    choice.finish(outer);
    EXPECT_EQ(notes_of(choice), "");
    EXPECT_HAS(choice.explain(), "The cost is " + std::string(cost));
    return choice.label(choice.best());
  };
  EXPECT_EQ(best_by("cpu.time"), "sleep");
  EXPECT_EQ(best_by("1/cpu.time"), "spin");
}

TEST(TunerCost, FallsBackToTimeAndSaysSo) {
  Choice choice("choice", {"only"}, {.cost = "gpu.nonsense"});
  choice.run([] {});
  EXPECT_TRUE(choice.status());
  EXPECT_HAS(notes_of(choice), "gpu.nonsense cannot be the cost (");
  EXPECT_HAS(choice.explain(), "The cost is time,");

  Budget timed("timed", {"quality", 1, 9}, 10s, {.cost = "cpu.page_faults"});
  Budget counted("counted", {"quality", 1, 9}, 1e15, {.cost = "gpu.nonsense"});
  for (int i = 0; i < 50; ++i) {
    for (Budget* budget : {&timed, &counted}) budget->run([](int) {});
  }
  EXPECT_GT(timed.best().value, 1);
  EXPECT_HAS(notes_of(timed), "so time is");
  EXPECT_EQ(counted.best().value, 1) << "nanoseconds must not be held to a limit in another unit";
  EXPECT_HAS(notes_of(counted), "nothing is measured");
}

}  // namespace
}  // namespace zonetrace::tuner_tests
