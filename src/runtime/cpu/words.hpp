#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/text/words.hpp"
#include "zonetrace/cpu.hpp"

// The small notations that the kernel's files use.
namespace zonetrace::cpu {

using text::contains;
using text::take_until;
using text::take_word;
using text::trim;

/// Linux can be built for no more.
constexpr int cpu_limit = 8192;
constexpr std::int64_t khz_limit = 100'000'000;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool same_letters(std::string_view a, std::string_view b);
std::string lower_case(std::string_view text);

/// Removes a line from the front of `rest`, and gives it trimmed.
inline std::string_view take_line(std::string_view& rest) { return trim(take_until(rest, '\n')); }

/// The words of `text`, with one space between each two.
std::string single_spaced(std::string_view text);
std::string lines_where(std::string_view text, bool (*keep)(std::string_view line));

/// Decimal, or hexadecimal after "0x". Empty unless it is all of `text`, and within the bounds.
std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);
inline std::optional<int> parse_cpu_number(std::string_view text) {
  return parse_integer(text, 0, cpu_limit - 1);
}

std::string format_cpu_list(std::span<const int> cpus);
/// "CPU 3" or "CPUs 4-7".
std::string name_cpus(std::span<const int> cpus);

/// "0xd05", padded to `digits`.
std::string format_hex(std::uint64_t value, int digits = 1);
/// "1.80 GHz" or "300 MHz".
std::string format_khz(std::int64_t khz);

}  // namespace zonetrace::cpu
