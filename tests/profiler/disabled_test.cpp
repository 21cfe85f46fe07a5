#define ZT_DISABLE
#include <gtest/gtest.h>

#include "zonetrace/profiler.hpp"

TEST(Macros, AreGoneUnderZtDisable) {
  zonetrace::profiler().reset({});
  zonetrace::Profiler own;
  int names_made = 0;
  ZT_ZONE("a");
  ZT_FUNCTION();
  ZT_ZONE_WHY("b");
  ZT_ZONE_DYNAMIC(std::to_string(++names_made));
  ZT_ZONE_ON(own, "c");
  EXPECT_EQ(names_made, 0);
  EXPECT_EQ(zonetrace::profiler().path_count() + own.path_count(), 0U);
}
