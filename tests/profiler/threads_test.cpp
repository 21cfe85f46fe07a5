#include <atomic>
#include <future>
#include <vector>

#include "profiler/support.hpp"
#include "runtime/profile/data.hpp"

namespace zonetrace::profiler_tests {

TEST(Threads, AreMergedOrToldApart) {
  Profiler p;
  p.name_thread("main");
  p.enter("work");
  std::thread([&] {
    EXPECT_EQ(p.depth(), 0U);
    p.name_thread("worker");
    for (int i = 0; i < 2; ++i) one_call(p, "work");
    p.enter("never left");
  }).join();
  p.leave();

  EXPECT_EQ(calls_of(p), "work 3\nnever left 1\n");
  EXPECT_EQ(path_of(p, "never left").open_calls, 0U) << "it ended with its thread";
  const std::vector<Profile> threads = p.snapshot().threads();
  ASSERT_EQ(threads.size(), 2U);
  EXPECT_EQ(threads[0].thread_name(), "main");
  EXPECT_EQ(threads[0].thread_id(), zones::os::thread_id());
  EXPECT_EQ(threads[1].thread_name(), "worker");
  EXPECT_EQ(path_of(threads[1], "work").calls, 2U);
}

TEST(Threads, ComeAndGoByTheThousandInBoundedMemory) {
  Profiler p({.max_paths = 4});
  for (int i = 0; i < 1000; ++i) {
    std::thread([&] {
      p.name_thread("thread" + std::to_string(i));
      const Zone job(p, "job");
      const Zone request(p, "request" + std::to_string(i));
      one_call(p, "step");
    }).join();
  }
  const Profile profile = p.snapshot();
  EXPECT_EQ(path_of(profile, "job").calls, 1000U);
  EXPECT_TRUE(has(profile.explain(), "3,000 calls of "));
  EXPECT_TRUE(has(profile.explain(), " on 1,000 threads"));
  EXPECT_LE(profile.threads().size(), 130U);
  EXPECT_LT(profile.path_count(), 400U);
  expect_totals_add_up(profile);
}

TEST(Threads, MayOutliveTheProfiler) {
  auto p = std::make_unique<Profiler>();
  Profiler next;
  std::promise<void> entered, destroyed;
  std::thread thread([&] {
    p->enter("open");
    entered.set_value();
    destroyed.get_future().wait();
    one_call(next, "later");
  });
  entered.get_future().wait();
  p.reset();
  destroyed.set_value();
  thread.join();
  EXPECT_EQ(calls_of(next), "later 1\n");
}

struct Crowd {
  Crowd(Profiler& p, int count) {
    for (int i = 0; i < count; ++i) {
      threads.emplace_back([&] {
        while (!done) {
          const Zone outer(p, "outer");
          const Zone inner(p, "inner" + std::to_string(++rounds % 8),
                           rounds % 64 == 0 ? ZoneDetail::why : ZoneDetail::time);
        }
      });
    }
    wait_until([&] { return rounds > 0; });
  }
  void join() {
    done = true;
    for (std::thread& thread : threads) thread.join();
  }

  std::atomic<bool> done = false;
  std::atomic<std::uint64_t> rounds = 0;
  std::vector<std::thread> threads;
};

TEST(Threads, ReportsWhileTheyRunLoseNoCall) {
  Profiler p;
  ASSERT_TRUE(p.start_sampling(200us));
  const auto start = Steady::now();
  Crowd crowd(p, 3);
  std::uint64_t seen = 0;
  for (int i = 0; i < 50; ++i) {
    const Profile profile = p.snapshot();
    const PathStats outer = path_of(profile, "outer");
    EXPECT_GE(outer.calls, seen);
    seen = outer.calls;
    EXPECT_LE(outer.total, 3 * (Steady::now() - start + slack));
    expect_totals_add_up(profile);
  }
  crowd.join();
  EXPECT_EQ(path_of(p, "outer").calls, crowd.rounds);
}

TEST(Threads, SurviveEveryControlAtOnce) {
  const Folder folder;
  Profiler p({.max_paths = 6});
  Crowd crowd(p, 2);
  for (std::size_t i = 0; i < 40; ++i) {
    p.set_mode(static_cast<ZoneMode>(i % 3));
    ASSERT_TRUE(p.start_sampling(100us));
    ASSERT_TRUE(p.start_timeline(8 + i % 2));
    std::thread([&] { one_call(p, "visitor"); }).join();
    ASSERT_TRUE(p.write_timeline(folder / "timeline.json"));
    if (i % 2 == 0) p.reset();
    if (i % 5 == 0) p.stop_timeline();
    expect_totals_add_up(p.snapshot());
  }
  crowd.join();
  const Profile profile = p.snapshot();
  EXPECT_EQ(profile.data().run.oddities.unmatched_leaves, 0);
  for (const PathStats& path : profile.paths()) EXPECT_EQ(path.open_calls, 0U) << path.path;
}

}  // namespace zonetrace::profiler_tests
