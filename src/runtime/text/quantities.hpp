#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "zonetrace/text.hpp"

// Times and counts as people read and type them. None passes through a double.
namespace zonetrace::text {

/// "850 ns", "41.2 ms", "7.42 s": three significant digits.
std::string format_duration(std::int64_t nanoseconds);

/// Seconds with six decimals, or nine if `nanosecond_digits` is set or they are needed.
std::string format_timestamp(std::int64_t nanoseconds, bool nanosecond_digits = false);

/// "412,806".
std::string format_count(std::int64_t count);

/// "1 event", "2,048 events".
std::string format_count(std::int64_t count, std::string_view singular);

}  // namespace zonetrace::text
