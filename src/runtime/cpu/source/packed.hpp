#pragma once

#include "runtime/cpu/source/source.hpp"

namespace zonetrace::cpu {

/// The machine in a file: an archive with its root at any depth, or a copy of /proc/cpuinfo, however it is
/// packed.
Result<std::unique_ptr<Source>> open_packed(std::string bytes, Decompress decompress);

}  // namespace zonetrace::cpu
