#include <utility>

#include "trace/import/chrome/json.hpp"

namespace zonetrace::trace::chrome {
namespace {

/// Nearly every number is short enough to need neither rounding nor a check of its range.
std::optional<std::int64_t> plain_decimal(std::string_view number, int power) {
  constexpr std::size_t safe_digits = 18;
  if (number.empty()) return std::nullopt;
  std::uint64_t value = 0;
  std::size_t point = number.size();
  for (std::size_t at = 0; at < number.size(); ++at) {
    if (is_digit(number[at])) [[likely]] {
      value = value * 10 + static_cast<unsigned>(number[at] - '0');
    } else if (number[at] != '.' || at == 0 || std::exchange(point, at) != number.size()) {
      return std::nullopt;
    }
  }
  if (point + static_cast<std::size_t>(power) > safe_digits) return std::nullopt;
  if (point < number.size()) power -= static_cast<int>(number.size() - point - 1);
  if (power < 0) return std::nullopt;
  for (; power > 0; --power) value *= 10;
  return static_cast<std::int64_t>(value);
}

}  // namespace

std::optional<std::int64_t> scaled_decimal(std::string_view number, int power) {
  if (const auto plain = plain_decimal(number, power)) return plain;
  const bool negative = skip_prefix(number, "-");
  const std::string_view whole = take_digits(number);
  const std::string_view fraction = skip_prefix(number, ".") ? take_digits(number) : "";
  if (skip_prefix(number, "e") || skip_prefix(number, "E")) {
    skip_prefix(number, "+");
    const auto exponent = take_integer<std::int16_t>(number);
    if (!exponent) return std::nullopt;
    power += *exponent;
  }
  if (!number.empty() || whole.empty()) return std::nullopt;

  const auto digit = [&](std::size_t at) {
    if (at < whole.size()) return whole[at] - '0';
    return at - whole.size() < fraction.size() ? fraction[at - whole.size()] - '0' : 0;
  };
  const auto digits = static_cast<std::ptrdiff_t>(whole.size()) + power;
  if (digits < 0) return 0;
  std::int64_t value = 0;
  for (std::size_t at = 0; at < static_cast<std::size_t>(digits); ++at) {
    if (value >= time_limit / 10) return std::nullopt;
    value = value * 10 + digit(at);
  }
  value += digit(static_cast<std::size_t>(digits)) >= 5 ? 1 : 0;
  return negative ? -value : value;
}

}  // namespace zonetrace::trace::chrome
