#pragma once

#include "zonetrace/profiler.hpp"

// ZONETRACE_OUT and ZONETRACE_MARKERS, which concern the default profiler.
namespace zonetrace::zones {

void obey_environment(Profiler& profiler);
void save_at_exit(Profiler& profiler);

}  // namespace zonetrace::zones
