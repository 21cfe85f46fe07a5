#include <gtest/gtest.h>
#include <sched.h>

#include "table/thread_count.hpp"

namespace zonetrace::trace {
namespace {

using table::thread_count;

#ifdef __linux__
TEST(ThreadCount, IsThatOfTheCoresThatTheProcessMayUse) {
  if (!cpu::limits().allowed) GTEST_SKIP() << "this platform does not tell the affinity";
  cpu_set_t all;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(thread_count(0), 1U);
  EXPECT_EQ(thread_count(3), 3U) << "a number that was asked for stands";
  sched_setaffinity(0, sizeof all, &all);
}
#endif

}  // namespace
}  // namespace zonetrace::trace
