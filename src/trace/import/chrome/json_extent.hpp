#pragma once

#include <cstddef>
#include <string_view>

namespace zonetrace::trace::chrome {

inline constexpr int json_nesting_limit = 1024;

struct Extent {
  enum class End { whole, not_yet, at_broken_string };
  End end = End::not_yet;
  std::size_t size = 0;
};

/// Where the object, array or string that `text` starts with ends, so that a file can be parsed in pieces.
/// With `one_line_strings`, a string that meets a line end is damage. Throws Failure past the nesting limit.
Extent extent_of(std::string_view text, bool one_line_strings);

}  // namespace zonetrace::trace::chrome
