#pragma once

#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

/// pin_thread(core_class) on a machine that `machine` describes.
Result<CpuList> pin_thread(const Info& machine, CoreClass core_class);

}  // namespace zonetrace::cpu
