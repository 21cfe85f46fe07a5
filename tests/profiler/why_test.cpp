#include "profiler/support.hpp"
#include "runtime/profiler/scheduler_text.hpp"
#include "runtime/profiler/thread_state.hpp"

namespace zonetrace::profiler_tests {

TEST(Why, SplitsTimeOnAndOffTheCpu) {
  Profiler p;
  const auto on_cpu = [] { return nanoseconds(*zones::os::thread_usage().values[profiles::Usage::on_cpu]); };
  p.enter("compute", ZoneDetail::why);
  for (const nanoseconds start = on_cpu(); on_cpu() < start + 20ms;) continue;
  p.leave();
  p.enter("sleep", ZoneDetail::why);
  std::this_thread::sleep_for(100ms);
  p.leave();
  one_call(p, "plain");

  EXPECT_GE(path_of(p, "compute").causes->on_cpu, 4ms) << "Windows charges up to 16 ms ahead";
  const Causes sleep = *path_of(p, "sleep").causes;
  EXPECT_EQ(sleep.calls, 1U);
  EXPECT_GE(sleep.off_cpu, 60ms);
  EXPECT_GE(sleep.on_cpu + sleep.off_cpu + slack, path_of(p, "sleep").total);
  EXPECT_FALSE(path_of(p, "plain").causes);
}

TEST(Why, ReadsTheSchedulersFiles) {
  EXPECT_EQ(zones::wait_in_schedstat("1200 340 7\n"), 340);
  EXPECT_EQ(zones::wait_in_schedstat("0 0 1\n"), 0);
  EXPECT_FALSE(zones::wait_in_schedstat("0 0 0\n")) << "the kernel keeps no counts";
  EXPECT_FALSE(zones::wait_in_schedstat(""));
  EXPECT_EQ(
      zones::migrations_in_sched("se.nr_migrations 5 (7, #threads: 1)\n---\nse.nr_migrations    :    12\n"),
      12);
  EXPECT_FALSE(zones::migrations_in_sched("game (7, #threads: 1)\nnr_switches : 3\n"));
}

TEST(Clock, TheSystemsClockServesWhereTheCounterCannot) {
  zones::SharedState shared{zones::Clock(false)};
  zones::ThreadState state(shared, {}, {});
  const auto start = Steady::now();
  for (int i = 0; i < 2; ++i) {
    state.set_mode(ZoneMode::timed);
    const zones::OpenZone zone = state.enter(detail::ZoneName("zone"));
    spin(1ms);
    state.set_mode(i == 0 ? ZoneMode::timed : ZoneMode::off);
    state.close(zone.parent);
  }
  const nanoseconds elapsed = Steady::now() - start;
  const nanoseconds total(state.counts().in_nanoseconds(shared.clock.scale_for(0)).tree[1].measures.total);
  EXPECT_GE(total, 2ms);
  EXPECT_LE(total, elapsed);
}

}  // namespace zonetrace::profiler_tests
