#include "profiler/support.hpp"

// A fake of libandroid's three functions, which the library finds in their place.
namespace zonetrace::profiler_tests {
bool atrace_is_on = false;
std::string atrace_calls;

extern "C" bool ATrace_isEnabled() { return atrace_is_on; }
extern "C" void ATrace_beginSection(const char* name) { atrace_calls.append("(").append(name); }
extern "C" void ATrace_endSection() { atrace_calls += ")"; }

TEST(Markers, GoToATraceAndEndOnlyWhatTheyBegan) {
  Profiler p;
  ASSERT_TRUE(p.start_markers());
  p.enter("before the recording");
  atrace_is_on = true;
  one_call(p, "during");
  p.leave();
  EXPECT_EQ(atrace_calls, "(during)");
}

}  // namespace zonetrace::profiler_tests
