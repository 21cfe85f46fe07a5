#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "profiler/support.hpp"

namespace zonetrace::profiler_tests {

/// 0 if the child's profiler works, else the number of the check that failed.
int check_in_child(Profiler& p) {
  one_call(p, "child");
  p.leave();
  if (p.is_sampling()) return 1;
  if (path_of(p, "main").calls != 1 || path_of(p, "main;child").calls != 1) return 2;
  const nanoseconds other = path_of(p, "other").total;
  spin(2ms);
  if (path_of(p, "other").total > other + slack) return 3;
  p.stop_sampling();
  p.reset();
  one_call(p, "anew");
  return path_of(p, "anew").calls == 1 ? 0 : 4;
}

TEST(Fork, LeavesBothProcessesAWorkingProfiler) {
  Profiler p;
  ASSERT_TRUE(p.start_sampling(50us));
  std::atomic<int> reports = 0;
  std::atomic<bool> done = false;
  std::thread other([&] {
    const Zone zone(p, "other");
    for (; !done; ++reports) {
      one_call(p, "inner");
      // Holds the profiler's lock for much of the time, but not the allocator's: sanitizers do not guard
      // that.
      for (int i = 0; i < 100; ++i) p.set_mode(ZoneMode::timed);
    }
  });
  wait_until([&] { return reports > 0 && p.ticks() > 0; });
  p.enter("main");
  for (int i = 0; i < 10; ++i) {
    const pid_t child = fork();
    if (child == 0) _exit(check_in_child(p));
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  done = true;
  other.join();
  EXPECT_TRUE(p.is_sampling());
  EXPECT_EQ(p.path_count(), 3U);
}

}  // namespace zonetrace::profiler_tests
