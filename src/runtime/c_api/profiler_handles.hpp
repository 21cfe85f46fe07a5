#pragma once

#include "zonetrace/c/profiler.h"
#include "zonetrace/profiler.hpp"

namespace zonetrace::c_api::profiling {

static_assert(static_cast<int>(ZoneMode::off) == ZT_MODE_OFF);
static_assert(static_cast<int>(Weight::calls) == ZT_WEIGHT_CALLS);

inline Profiler& object_of(zt_profiler* handle) { return *reinterpret_cast<Profiler*>(handle); }
inline const Profiler& object_of(const zt_profiler* handle) {
  return *reinterpret_cast<const Profiler*>(handle);
}

}  // namespace zonetrace::c_api::profiling
