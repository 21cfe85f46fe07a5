#pragma once

#include <string>

#include "zonetrace/result.hpp"

namespace zonetrace::trace {

/// The workstation's cpu::Decompress.
Result<std::string> decompress_dump(std::string bytes);

}  // namespace zonetrace::trace
