#pragma once

#include <cstddef>
#include <string_view>

namespace zonetrace::trace::chrome {

/// Both are simdjson's.
inline constexpr std::size_t json_nesting_limit = 1024;
inline constexpr std::size_t json_size_limit = std::size_t{4095} << 20;

struct Extent {
  enum class End { whole, not_yet, at_damage };
  End end = End::not_yet;
  std::size_t size = 0;
};

/// Where the object, array or string that `text` starts with ends, so that a file can be parsed in pieces.
/// With `finds_damage`, it stops at a line end within a string and before a member that has no key, either
/// of which shows that an event was left unfinished. Throws Failure past the nesting limit.
Extent extent_of(std::string_view text, bool finds_damage);

}  // namespace zonetrace::trace::chrome
