#include "profiler/support.hpp"
#include "zonetrace/c/profiler.h"

namespace zonetrace::profiler_tests {

TEST(CApi, CutsALongMessageAtTheEndOfACharacter) {
  zt_profile* profile = zt_profiler_snapshot(zt_profiler_default());
  for (std::string file : {"no such folder/", "no such folder/a"}) {
    for (int i = 0; i < 120; ++i) file += "é";
    zt_error error;
    EXPECT_EQ(zt_profile_write_json(profile, file.c_str(), &error), -1);
    EXPECT_TRUE(std::string_view(error.message).ends_with("é")) << error.message;
  }
  zt_profile_destroy(profile);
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
