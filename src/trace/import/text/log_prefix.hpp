#pragma once

#include <string_view>

namespace zonetrace::trace {

/// Without what the kernel's log puts before each line of ftrace_dump(): `<4>[   12.345678][    T1]`, or a
/// date in the brackets. The blanks after it stay.
std::string_view without_kernel_log_prefix(std::string_view line);

}  // namespace zonetrace::trace
