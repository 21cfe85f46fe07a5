#pragma once

#include <cstddef>
#include <string>

#include "zonetrace/result.hpp"

namespace zonetrace::trace {

/// The whole of a small text file, or of standard input for "-", out of the wrappings that a trace may have.
Result<std::string> read_text_file(const std::string& path, std::size_t size_limit = 64 << 20);

}  // namespace zonetrace::trace
