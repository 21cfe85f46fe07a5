// What every system counts, on this one.
#include <thread>

#include "counters/fakes/kernel.hpp"
#include "runtime/profile/data.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::counters::test {
namespace {

constexpr double millisecond = 1e6;

/// Uses at least this much of this thread's CPU time.
void burn(double nanoseconds) {
  CounterSet set = *CounterSet::open({"cpu.time"});
  for (double used = 0; used < nanoseconds;) used += set.sample()[0].value.value();
}

TEST(LiveCounters, TellAThreadFromItsProcessWithoutAllocating) {
  CounterSet thread = *CounterSet::open({"cpu.time", "cpu.page_faults", "cpu.cycles"});
  CounterSet process = *CounterSet::open({"cpu.time", "cpu.busy"}, {Scope::process});
  std::thread(burn, 100 * millisecond).join();
  sampled(thread);
  sampled(process);
  EXPECT_GT(process.totals()[0].value.value() - thread.totals()[0].value.value(), 50 * millisecond);
  EXPECT_GT(process.totals()[1].value, 0);
}

TEST(LiveCounters, RefuseWhatMakesNoSense) {
  EXPECT_EQ(CounterSet::open({"cpu.time"}, {Scope::process, 2'000'000'000}).error().message,
            "there is no process 2000000000");
  EXPECT_EQ(CounterSet::open({"cpu.time"}, {.pid = 1}).error().kind, ErrorKind::bad_argument);
  EXPECT_EQ(CounterSet::open({"cpu.time"}, {Scope::command}).error().kind, ErrorKind::bad_argument);
}

double zone_time(const Profiler& profiler, std::size_t path) {
  return static_cast<double>(profiler.paths().at(path).counters.at(0).value.value());
}

TEST(ZoneCounters, IncludeChildrenAndEndedThreadsAndAllocateOnlyAtFirst) {
  Profiler p({.counters = {"task-clock"}});
  const auto frame = [&](double work) {
    const Zone outer(p, "frame", ZoneDetail::counters);
    const Zone plain(p, "plain");
    const Zone inner(p, "physics", ZoneDetail::counters);
    if (work > 0) burn(work);
  };
  std::thread(frame, 20 * millisecond).join();
  frame(20 * millisecond);
  const long before = allocations;
  frame(0);
  EXPECT_EQ(allocations, before);
  EXPECT_GE(zone_time(p, 2), 40 * millisecond);
  EXPECT_GE(zone_time(p, 0), zone_time(p, 2));
  EXPECT_EQ(p.paths()[0].counters[0].calls, 3U);
  EXPECT_TRUE(p.paths()[1].counters.empty());
}

TEST(ZoneCounters, FollowAStackFromThreadToThread) {
  Profiler p({.counters = {"cpu.time"}});
  ZoneStack job(p, "job");
  p.switch_stack(&job);
  p.enter("job", ZoneDetail::counters);
  burn(10 * millisecond);
  p.switch_stack(nullptr);
  burn(150 * millisecond);
  std::thread([&] {
    p.switch_stack(&job);
    burn(10 * millisecond);
    p.leave();
  }).join();
  EXPECT_GE(zone_time(p, 0), 20 * millisecond);
  // Windows counts in ticks, so it may be more than the time that passed.
  EXPECT_LT(zone_time(p, 0), static_cast<double>(p.paths()[0].total.count()) + 100 * millisecond);
}

TEST(ZoneCounters, ChangeWithAResetAndExplainWhatIsMissing) {
  Profiler p({.counters = {"cpu.time"}});
  p.enter("open", ZoneDetail::counters);
  p.reset({.counters = {"cpu.ipc", "gpu.cycles", "cycels", "cpu.busy"}});
  p.leave();
  p.enter("open", ZoneDetail::counters);
  p.leave();
  EXPECT_TRUE(p.paths()[0].counters.empty());
  for (const char* words : {"Zones do not count cpu.ipc, cpu.busy: it is a ratio",
                            "gpu.cycles: it is no counter of the CPU", "there is no counter 'cycels'"})
    EXPECT_TRUE(cpu::contains(p.explain(), words)) << p.explain();
}

TEST(ZoneCounters, AreScaledOnlyOnceAllThreadsAreAddedUp) {
  profiles::Data data;
  for (const std::int64_t counted : {0, 100}) {
    profiles::CallTree& tree = data.threads.emplace_back().tree;
    tree.measures(tree.child(0, "mix")) = {.calls = 1,
                                           .counts = {{"cpu.cycles", 1, 10 * counted, counted, 100},
                                                      {"cpu.instructions", 1, 25 * counted, counted, 100},
                                                      {"cpu.cache_misses", 1, counted / 20, counted, 100}}};
  }
  const Profile profile(data);
  EXPECT_EQ(profile.threads()[0].paths()[0].counters[0].value, std::nullopt);
  EXPECT_EQ(profile.paths()[0].counters[0].value, 2000U);
  EXPECT_EQ(profile.paths()[0].ipc, 2.5);
  EXPECT_TRUE(cpu::contains(profile.explain(),
                            "mix: 2.50 instructions per cycle, 2.00 cache misses per 1,000 instructions; a "
                            "call counts 1,000 cpu.cycles (counted 50% of the time), "))
      << profile.explain();
  EXPECT_TRUE(cpu::contains(
      profile.json(),
      R"("counters":[{"name":"cpu.cycles","calls":1,"value":1000,"counted":100,"wanted":100},)"));
}

}  // namespace
}  // namespace zonetrace::counters::test
