#include "runtime/counters/platform.hpp"

namespace zonetrace::counters::platform {

Kernel* live_kernel() { return nullptr; }

}  // namespace zonetrace::counters::platform
