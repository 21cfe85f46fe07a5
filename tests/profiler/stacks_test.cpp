#include <coroutine>
#include <future>

#include "profiler/support.hpp"

namespace zonetrace::profiler_tests {

struct Job {
  struct Promise {
    Job get_return_object() { return {std::coroutine_handle<Promise>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  using promise_type = Promise;
  std::coroutine_handle<> handle;
};

Job load_in_two_parts() {
  ZT_ZONE_WHY("load");
  spin(1ms);
  co_await std::suspend_always();
  ZT_ZONE("decode");
  spin(1ms);
}

TEST(ZoneStack, FollowsAJobAcrossThreadsAndPausesBetween) {
  Profiler& p = fresh_default();
  ZoneStack stack("loader");
  const Job job = load_in_two_parts();
  nanoseconds running{};
  const auto run_part = [&] {
    ZT_ZONE("worker");
    const auto start = Steady::now();
    EXPECT_EQ(p.switch_stack(&stack), nullptr);
    job.handle.resume();
    EXPECT_EQ(p.switch_stack(nullptr), &stack);
    running += Steady::now() - start;
    ZT_ZONE("poll");
  };
  std::thread(run_part).join();
  pass(20ms);
  EXPECT_LE(path_of(p, "load").total, running + slack);
  std::thread(run_part).join();
  job.handle.destroy();

  EXPECT_EQ(calls_of(p), "load 1\nload;decode 1\nworker 2\nworker;poll 2\n");
  const PathStats load = path_of(p, "load");
  EXPECT_GE(load.max, 2ms);
  EXPECT_LE(load.total, running + slack);
  EXPECT_LE(load.causes->on_cpu + load.causes->off_cpu, running + slack);
  EXPECT_EQ(p.snapshot().threads()[0].thread_name(), "loader");
}

TEST(ZoneStack, TakesItsTimeFromTheThreadsOwnZones) {
  Profiler p;
  const auto start = Steady::now();
  {
    const Zone worker(p, "worker");
    ZoneStack stack(p, "job");
    p.switch_stack(&stack);
    const Zone work(p, "work");
    spin(5ms);
  }
  const nanoseconds elapsed = Steady::now() - start;
  EXPECT_EQ(p.depth(), 0U) << "destroying the stack switched back";
  EXPECT_LE(path_of(p, "worker").total + path_of(p, "work").total, elapsed + slack);
}

TEST(ZoneStack, AJobMayBeCancelledWhileSwitchedOut) {
  Profiler& p = fresh_default();
  ZoneStack stack("loader");
  const Job job = load_in_two_parts();
  const auto start = Steady::now();
  p.switch_stack(&stack);
  job.handle.resume();
  p.switch_stack(nullptr);
  const nanoseconds running = Steady::now() - start;
  pass(10ms);
  job.handle.destroy();
  EXPECT_EQ(path_of(p, "load").open_calls, 0U);
  EXPECT_GE(path_of(p, "load").max, 1ms);
  EXPECT_LE(path_of(p, "load").max, running + slack);
}

TEST(ZoneStack, EndedOnesMergeByName) {
  Profiler p;
  for (int i = 0; i < 1000; ++i) {
    ZoneStack stack(p, "job");
    p.switch_stack(&stack);
    p.enter("work");
  }
  EXPECT_EQ(calls_of(p), "work 1000\n");
  EXPECT_EQ(p.snapshot().threads().size(), 1U);
}

TEST(ZoneStack, InUseOnAnotherThreadIsRefusedAndMayStillBeDestroyed) {
  Profiler p;
  auto stack = std::make_unique<ZoneStack>(p, "job");
  std::promise<void> switched, destroyed;
  std::thread holder([&] {
    p.switch_stack(stack.get());
    p.enter("held");
    switched.set_value();
    destroyed.get_future().wait();
  });
  switched.get_future().wait();
  p.switch_stack(stack.get());
  one_call(p, "own");
  stack.reset();
  destroyed.set_value();
  holder.join();
  EXPECT_EQ(calls_of(p), "own 1\nheld 1\n");
  EXPECT_TRUE(has(p.explain(), "still in use on another thread"));
}

TEST(Spans, NestUnderTheirTrackInAnyOrder) {
  Profiler p({.max_paths = 2});
  const auto now = Steady::now();
  p.add_span("GPU", "frame;shadows", now, 3ms);
  p.add_span("GPU", "frame", now, 10ms);
  p.add_span("GPU", "frame;bloom", now + 3ms, 2ms);
  p.add_span("GPU", "frame;bloom;blur", now + 3ms, 1ms);
  p.add_span("GPU", "frame", now, -1ms);
  EXPECT_EQ(p.folded(), "GPU;frame 5\nGPU;frame;shadows 3\nGPU;frame;_overflow 2\n");
  EXPECT_EQ(path_of(p, "GPU;frame").max, 10ms);
  EXPECT_EQ(path_of(p, "GPU").total, 10ms);
  EXPECT_TRUE(has(p.explain(), "negative duration"));
}

}  // namespace zonetrace::profiler_tests
