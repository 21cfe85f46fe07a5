#include "profiler/support.hpp"
#include "runtime/profile/data.hpp"
#include "runtime/profiler/sampler.hpp"

namespace zonetrace::profiler_tests {

void wait_for_ticks(const Profiler& p, std::uint64_t more) {
  const std::uint64_t enough = p.ticks() + more;
  wait_until([&] { return p.ticks() >= enough; });
}

TEST(Sampler, TicksWhenIdleAndSamplesTheInnermostZone) {
  Profiler p;
  EXPECT_FALSE(p.is_sampling());
  // The first sampler must never tick: once the interval has changed, samples are weighed by their time.
  ASSERT_TRUE(p.start_sampling(1h));
  ASSERT_TRUE(p.start_sampling(500us));
  EXPECT_TRUE(p.is_sampling());
  wait_for_ticks(p, 5);
  EXPECT_EQ(p.path_count(), 0U);
  p.enter("outer");
  p.enter("inner");
  const std::uint64_t outer_samples = path_of(p, "outer").samples;
  wait_for_ticks(p, 10);
  p.stop_sampling();
  p.stop_sampling();

  const std::uint64_t ticks = p.ticks();
  const std::uint64_t samples = path_of(p, "outer;inner").samples;
  EXPECT_FALSE(p.is_sampling());
  EXPECT_EQ(path_of(p, "outer").samples, outer_samples);
  EXPECT_GE(samples, 10U);
  EXPECT_GE(ticks, samples + 5);
  EXPECT_FALSE(path_of(p, "outer;inner").estimated);
  EXPECT_TRUE(has(p.folded(), "outer;inner " + std::to_string(samples) + "\n"));
  pass(3ms);
  EXPECT_EQ(p.ticks(), ticks);
  p.reset();
  EXPECT_EQ(p.ticks(), 0U);
  EXPECT_EQ(path_of(p, "outer;inner").samples, 0U);
}

TEST(Sampler, WeighsSamplesByTheirTimeOnceTheIntervalChanges) {
  Profiler p;
  const auto sample = [&](const char* name, nanoseconds interval) {
    const Zone zone(p, name);
    ASSERT_TRUE(p.start_sampling(interval));
    const std::uint64_t enough = p.ticks() + static_cast<std::uint64_t>(60ms / interval);
    while (p.ticks() < enough) std::this_thread::sleep_for(1ms);
    p.stop_sampling();
  };
  // Its thread is retired by the time of the report.
  std::thread(sample, "rarely", 20ms).join();
  p.set_mode(ZoneMode::sampled);
  sample("often", 1ms);

  // The estimate is the time that the samples of "often" stood for, whatever the load on this machine.
  const Profile profile = p.snapshot();
  const auto pace = static_cast<double>(profile.data().run.sampling.interval);
  const PathStats often = path_of(p, "often"), rarely = path_of(p, "rarely");
  const auto often_time = static_cast<double>(often.total.count());
  EXPECT_NEAR(static_cast<double>(often.samples), often_time / pace, 1.01);
  EXPECT_NEAR(static_cast<double>(rarely.samples),
              (static_cast<double>(profile.data().run.sampling.duration) - often_time) / pace, 1.01);
  EXPECT_TRUE(has(profile.folded(), "rarely " + std::to_string(rarely.samples) + "\n"));
}

TEST(Sampler, StopsWithoutWaitingOutItsInterval) {
  Profiler p;
  // The test would time out.
  ASSERT_TRUE(p.start_sampling(1h));
  EXPECT_TRUE(p.is_sampling());
}

TEST(Sampler, RefusesAnIntervalThatMakesNoSense) {
  Profiler p;
  for (const nanoseconds interval : {0ns, -1ns, 1ns, nanoseconds::max()}) {
    const Result<void> started = p.start_sampling(interval);
    ASSERT_FALSE(started);
    EXPECT_TRUE(has(started.error().message, "from 10 us to 1 hour"));
  }
  EXPECT_FALSE(p.is_sampling());
}

TEST(SampledMode, CountsExactlyAndEstimatesTime) {
  Profiler p;
  const auto start = Steady::now();
  p.enter("timed");
  p.set_mode(ZoneMode::sampled);
  for (int i = 0; i < 99; ++i) one_call(p, "counted");
  EXPECT_EQ(path_of(p, "timed;counted").total, 0ns);
  EXPECT_TRUE(has(p.explain(), "call start_sampling"));

  p.enter("counted");
  ASSERT_TRUE(p.start_sampling(1ms));
  wait_for_ticks(p, 20);
  p.stop_sampling();
  p.leave();
  p.leave();
  const nanoseconds elapsed = Steady::now() - start;

  const PathStats counted = path_of(p, "timed;counted");
  EXPECT_EQ(counted.calls, 100U);
  EXPECT_TRUE(counted.estimated);
  EXPECT_FALSE(counted.min);
  EXPECT_GE(counted.total, 18ms);
  EXPECT_LE(path_of(p, "timed").total, elapsed + slack) << "the estimate is within the measured parent";
  EXPECT_TRUE(has(p.explain(), "Times marked ~ are estimates"));
}

TEST(SampleSchedule, DoesNotAliasWithPeriodicWork) {
  constexpr std::int64_t interval = 1'000'000;
  for (const std::int64_t period : {1'000'000, 500'000, 2'000'000, 333'333, 666'667, 1'618'034, 16'666'667}) {
    zones::SampleSchedule schedule(0, interval, 1);
    std::int64_t now = 0;
    int in_first_70 = 0, in_last_10 = 0;
    for (int i = 0; i < 5000; ++i) {
      now = schedule.next(now);
      in_first_70 += now % period < period * 7 / 10 ? 1 : 0;
      in_last_10 += now % period >= period * 9 / 10 ? 1 : 0;
    }
    EXPECT_EQ(now / interval, 4999) << "one sample in each interval";
    EXPECT_NEAR(in_first_70 / 50.0, 70, 2) << period;
    EXPECT_NEAR(in_last_10 / 50.0, 10, 2) << period;
  }
}

TEST(SampleSchedule, SkipsWhatItMissed) {
  zones::SampleSchedule schedule(0, 1000, 1);
  schedule.next(0);
  EXPECT_EQ(schedule.next(50'500) / 1000, 51);
}

}  // namespace zonetrace::profiler_tests
