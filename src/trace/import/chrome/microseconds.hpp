#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/model/words.hpp"

namespace zonetrace::trace::chrome {

/// Any two times, and so a time and a length, can be added.
inline constexpr std::int64_t time_limit = std::int64_t{1} << 61;

inline std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// A decimal number times 10 to `power`, to the nearest integer. No double is involved, because one
/// cannot hold the nanoseconds of a time since 1970. Empty if it is no number or is past the limit.
std::optional<std::int64_t> scaled_decimal(std::string_view number, int power);

inline std::optional<std::int64_t> from_microseconds(std::string_view number) {
  return scaled_decimal(number, 3);
}

}  // namespace zonetrace::trace::chrome
