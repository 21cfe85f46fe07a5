#include <sched.h>
#include <sys/mman.h>

#include <atomic>

#include "profiler/support.hpp"
#include "runtime/profile/data.hpp"

namespace zonetrace::profiler_tests {

bool move_to_cpu(int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  return sched_setaffinity(0, sizeof only, &only) == 0;
}

/// On a thread of its own, so that its affinity ends with it.
template <class Work>
Causes causes_of(Work work) {
  Profiler p;
  std::thread([&] {
    move_to_cpu(sched_getcpu());
    const Zone zone(p, "zone", ZoneDetail::why);
    work();
  }).join();
  return *path_of(p, "zone").causes;
}

TEST(CpuWait, IsMeasuredForEveryThreadWithNoZoneOptingIn) {
  Profiler p;
  std::optional<Causes> causes;
  std::thread([&] {
    move_to_cpu(sched_getcpu());
    std::atomic<bool> done = false;
    std::thread hog([&] {
      while (!done) continue;
    });
    one_call(p, "first");
    Profiler witness;
    {
      const Zone zone(witness, "zone", ZoneDetail::why);
      spin(40ms);
    }
    done = true;
    hog.join();
    causes = path_of(witness, "zone").causes;
  }).join();
  if (!causes->waiting_for_cpu) GTEST_SKIP() << "this kernel has no schedstat";
  const std::optional<profiles::CpuWait> wait = p.snapshot().data().threads.at(0).cpu_wait;
  ASSERT_TRUE(wait);
  EXPECT_GT(wait->waiting, 0);
  EXPECT_GT(p.snapshot().data().run.cpu_time, causes->on_cpu.count());
  EXPECT_LE(wait->waiting, wait->observed - causes->on_cpu.count() / 2);
}

TEST(Why, TellsSleep) {
  const Causes causes = causes_of([] {
    for (int i = 0; i < 3; ++i) std::this_thread::sleep_for(20ms);
  });
  EXPECT_GE(causes.voluntary_switches, 1U);
  if (!causes.asleep) GTEST_SKIP() << "this kernel has no schedstat";
  EXPECT_GE(*causes.asleep, 20ms);
}

TEST(Why, TellsWaitingForACpu) {
  const Causes causes = causes_of([] {
    std::atomic<bool> done = false;
    // It inherits the one CPU, so this thread waits for as long as it runs.
    std::thread hog([&] {
      while (zones::os::thread_usage().values[profiles::Usage::on_cpu] < 30'000'000) continue;
      done = true;
    });
    while (!done) continue;
    hog.join();
  });
  EXPECT_GE(causes.involuntary_switches, 1U);
  if (!causes.waiting_for_cpu) GTEST_SKIP() << "this kernel has no schedstat";
  EXPECT_GE(*causes.waiting_for_cpu, 20ms);
}

TEST(Why, CountsPageFaults) {
  const Causes causes = causes_of([] {
    for (int i = 0; i < 100; ++i) {
      void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      *static_cast<volatile char*>(page) = 1;
      munmap(page, 1);
    }
  });
  EXPECT_GE(causes.minor_faults, 100U);
}

TEST(Why, CountsMigrations) {
  bool moved = true;
  const Causes causes = causes_of([&] {
    for (int i = 0; i < 5; ++i) moved = moved && move_to_cpu(i % 2);
  });
  if (!moved || !causes.migrations) GTEST_SKIP() << "needs two CPUs and /proc/thread-self/sched";
  EXPECT_GE(*causes.migrations, 4U);
}

}  // namespace zonetrace::profiler_tests
