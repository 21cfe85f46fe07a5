#include <gtest/gtest.h>

#include <string>

#include "allocations.hpp"
#include "zonetrace/profiler.hpp"

TEST(HotPath, AllocatesOnlyOnFirstSight) {
  zonetrace::Profiler p({.max_paths = 3});
  ASSERT_TRUE(p.start_timeline(16));
  std::string name(40, 'x');
  const auto frame = [&](int number) {
    ZT_ZONE_ON(p, "frame");
    const zonetrace::Zone why(p, "why", zonetrace::ZoneDetail::why);
    name.replace(0, 8, std::to_string(10'000'000 + number));
    p.enter(name);
    p.leave();
  };
  const long at_start = allocations;
  frame(0);
  frame(1);
  const long when_full = allocations;
  for (int number = 0; number < 1000; ++number) frame(number);
  p.stop_timeline();
  for (int number = 0; number < 1000; ++number) frame(number);
  EXPECT_GT(when_full, at_start);
  EXPECT_EQ(allocations, when_full);
}
