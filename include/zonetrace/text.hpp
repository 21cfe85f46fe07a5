#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Text from a trace, and text that a person typed. A name comes from somebody else's program, and the kernel
// may have cut it in the middle of a character.
namespace zonetrace::text {

/// Safe for a terminal: control characters, direction overrides and stray bytes are spelt as `\x1b`.
std::string printable(std::string_view text);

/// With U+FFFD for each stray byte, as in JSON output.
std::string valid_utf8(std::string_view text);

/// Reads "250ms", "1.5 s", "40us", "12ns" or "2min" as nanoseconds; a bare number is seconds.
/// Empty if it is no such thing, is finer than a nanosecond or does not fit.
std::optional<std::int64_t> parse_duration(std::string_view text);

}  // namespace zonetrace::text
