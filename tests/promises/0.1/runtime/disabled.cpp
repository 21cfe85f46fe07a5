#define ZT_DISABLE
#include <zonetrace/profiler.hpp>

#include "../check.h"

void use_disabled_zones() {
  int evaluated = 0;
  zonetrace::Profiler own;
  ZT_ZONE("gone");
  ZT_FUNCTION();
  ZT_ZONE_WHY("gone");
  ZT_ZONE_COUNTERS("gone");
  ZT_ZONE_DYNAMIC(std::to_string(++evaluated));
  ZT_ZONE_ON(own, "gone");
  CHECK(evaluated == 0 && zonetrace::profiler().depth() == 0 && own.depth() == 0);
}
