#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// How a page holds a column: as bytes, deflated, in base 64. docs/page-format.md describes it, and
// viewer/src/data/columns.js reads it too. What decodes throws Failure.
namespace zonetrace::trace::page {

inline constexpr int format_version = 2;

enum class Coding { plain, delta, fixed, text };
inline constexpr std::string_view coding_names[] = {"plain", "delta", "fixed", "text"};

/// How a Duration ended; its own column holds the length or its bound.
enum class Ending : std::uint8_t { known, open, lost };
/// `sched.dur` has `sched.ending` beside it.
inline std::string ending_of(std::string_view column) {
  return std::string(column.substr(0, column.rfind("dur"))) + "ending";
}

std::string encode_numbers(std::span<const std::int64_t> numbers, Coding coding);
std::vector<std::int64_t> decode_numbers(std::string_view bytes, Coding coding);

void append_text(std::string& bytes, std::string_view text);
/// Views of `bytes`.
std::vector<std::string_view> decode_texts(std::string_view bytes);

std::string pack(std::string_view bytes);
std::string unpack(std::string_view base64, std::size_t size);

/// Wraps around, so that any two numbers have a difference that adds back.
inline std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
inline std::int64_t wrapping_difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

}  // namespace zonetrace::trace::page
