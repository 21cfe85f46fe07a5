#include "runtime/text/quantities.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/text/words.hpp"

namespace zonetrace::text {
namespace {

constexpr std::uint64_t second = 1'000'000'000;

std::uint64_t magnitude(std::int64_t value) {
  return value < 0 ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
}

std::string fixed_point(bool negative, std::uint64_t scaled, std::size_t decimals) {
  std::string digits = std::to_string(scaled);
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  if (decimals > 0) digits.insert(digits.size() - decimals, 1, '.');
  if (negative) digits.insert(0, 1, '-');
  return digits;
}

std::optional<std::int64_t> nanoseconds_in(std::string_view unit) {
  std::string lower(unit.substr(std::min(unit.find_first_not_of(' '), unit.size())));
  for (char& c : lower) c = to_lower(c);
  if (lower.empty() || lower == "s") return second;
  if (lower == "ms") return 1'000'000;
  if (lower == "us" || lower == "\xc2\xb5s" || lower == "\xce\xbcs") return 1000;
  if (lower == "ns") return 1;
  if (lower == "min") return 60 * second;
  return std::nullopt;
}

}  // namespace

std::string format_duration(std::int64_t nanoseconds) {
  const std::uint64_t size = magnitude(nanoseconds);
  if (size < 1000) return std::to_string(nanoseconds) + " ns";
  std::uint64_t step = 10;
  for (const char* unit : {" us", " ms", " s"}) {
    for (std::size_t decimals = 3; decimals-- > 0; step *= 10) {
      const std::uint64_t rounded = (size + step / 2) / step;
      if (rounded < 1000) return fixed_point(nanoseconds < 0, rounded, decimals) + unit;
    }
  }
  return fixed_point(nanoseconds < 0, (size + second / 2) / second, 0) + " s";
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units = {" B", " KiB", " MiB", " GiB", " TiB"};
  const std::uint64_t size = magnitude(bytes);
  std::size_t unit = 0;
  while (unit + 1 < units.size() && size >> (10 * unit) >= 1024) ++unit;
  const std::uint64_t step = std::uint64_t{1} << (10 * unit);
  const auto in_parts = [&](std::uint64_t parts) {
    return size / step * parts + (size % step * parts + step / 2) / step;
  };
  std::size_t decimals = in_parts(100) < 1000 ? 2 : in_parts(10) < 1000 ? 1 : 0;
  std::uint64_t rounded = in_parts(decimals == 2 ? 100 : decimals == 1 ? 10 : 1);
  for (; decimals > 0 && rounded % 10 == 0; rounded /= 10) --decimals;
  return fixed_point(bytes < 0, rounded, decimals) + units[unit];
}

std::string format_timestamp(std::int64_t nanoseconds, bool nanosecond_digits) {
  const std::uint64_t size = magnitude(nanoseconds);
  if (nanosecond_digits || size % 1000 != 0) return fixed_point(nanoseconds < 0, size, 9);
  return fixed_point(nanoseconds < 0, size / 1000, 6);
}

std::string format_count(std::int64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > (count < 0 ? 4U : 3U);) digits.insert(at -= 3, 1, ',');
  return digits;
}

std::string format_count(std::int64_t count, std::string_view singular) {
  return format_count(count).append(" ").append(singular).append(count == 1 ? "" : "s");
}

std::optional<std::int64_t> parse_duration(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::optional<std::int64_t> unit = nanoseconds_in(text.substr(number.size()));
  const std::size_t point = std::min(number.find('.'), number.size());
  const std::string_view fraction = number.substr(std::min(point + 1, number.size()));
  if (!unit || point + fraction.size() == 0 || fraction.find('.') != std::string_view::npos) {
    return std::nullopt;
  }

  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  std::int64_t total = 0;
  for (const char digit : number.substr(0, point)) {
    const std::int64_t part = (digit - '0') * *unit;
    if (total > (largest - part) / 10) return std::nullopt;
    total = total * 10 + part;
  }
  std::int64_t place = *unit;
  for (const char digit : fraction) {
    if (digit != '0' && place % 10 != 0) return std::nullopt;
    place /= 10;
    if (total > largest - (digit - '0') * place) return std::nullopt;
    total += (digit - '0') * place;
  }
  return total;
}

}  // namespace zonetrace::text
