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

/// "850 B", "41.2 KiB", "1.5 MiB", "1010 MiB": at most three significant digits, or a whole number.
std::string format_bytes(std::int64_t bytes);

/// "412,806".
std::string format_count(std::int64_t count);

/// "1 event", "2,048 events".
std::string format_count(std::int64_t count, std::string_view singular);

}  // namespace zonetrace::text
