#include "profiler/support.hpp"
#include "zonetrace/c/profiler.h"

extern "C" const char* use_profiler_from_c(const char* file);

namespace zonetrace::profiler_tests {

TEST(CApi, CoversTheProfiler) {
  const Folder folder;
  EXPECT_STREQ(use_profiler_from_c((folder / "out").string().c_str()), "");
  EXPECT_TRUE(has(read_file(folder / "out"), "GPU;pass 1000000\n"));
}

TEST(CApi, SharesTheDefaultProfilerAndNeverDestroysIt) {
  fresh_default();
  zt_profiler_destroy(zt_profiler_default());
  zt_profiler_enter(zt_profiler_default(), "c");
  { ZT_ZONE("c++"); }
  zt_profiler_leave(zt_profiler_default());
  EXPECT_EQ(calls_of(profiler()), "c 1\nc;c++ 1\n");
}

}  // namespace zonetrace::profiler_tests
