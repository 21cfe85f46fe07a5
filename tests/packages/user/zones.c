#include <stdio.h>
#include <zonetrace/zonetrace.h>

int main(void) {
  zt_profiler* profiler = zt_profiler_default();
  for (int frame = 0; frame < 3; ++frame) {
    zt_profiler_enter(profiler, "frame");
    zt_profiler_leave(profiler);
  }
  zt_profile* profile = zt_profiler_snapshot(profiler);
  fputs(zt_profile_folded(profile, ZT_WEIGHT_CALLS), stdout);
  zt_profile_destroy(profile);
  return 0;
}
