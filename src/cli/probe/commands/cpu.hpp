#pragma once

#include "runtime/cpu/source/source.hpp"

namespace zonetrace::cli::probe {

/// Each program registers this command itself, since only one of them can read compressed dumps.
void register_cpu_command(cpu::Decompress decompress);

}  // namespace zonetrace::cli::probe
