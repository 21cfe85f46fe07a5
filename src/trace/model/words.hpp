#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/text/words.hpp"

// What the trace readers need besides runtime/text/words.hpp. A function named take_ or skip_ removes what it
// read from its argument.
namespace zonetrace::trace {

using text::contains;
using text::is_blank;
using text::take_until;
using text::take_word;
using text::to_lower;
using text::trim;
using text::trim_back;
using text::trim_front;

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

/// `lower` is in lower case.
inline bool starts_with_any_case(std::string_view text, std::string_view lower) {
  return text.size() >= lower.size() && std::equal(lower.begin(), lower.end(), text.begin(),
                                                   [](char a, char b) { return a == to_lower(b); });
}

inline bool equals_any_case(std::string_view text, std::string_view lower) {
  return text.size() == lower.size() && starts_with_any_case(text, lower);
}

inline std::size_t find_any_case(std::string_view text, std::string_view lower, std::size_t from = 0) {
  const auto* found = std::search(text.begin() + std::min(from, text.size()), text.end(), lower.begin(),
                                  lower.end(), [](char a, char b) { return to_lower(a) == b; });
  return found == text.end() ? npos : static_cast<std::size_t>(found - text.begin());
}

inline bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool skip_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// The text after the last `separator`, if there is one.
inline std::optional<std::string_view> take_after_last(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.rfind(separator);
  if (at == npos) return std::nullopt;
  const std::string_view tail = text.substr(at + separator.size());
  text = text.substr(0, at);
  return tail;
}

template <class Integer>
std::optional<Integer> take_integer(std::string_view& text, int base = 10) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

/// The whole of `text` as a number, hexadecimal after `0x`.
template <class Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
  if (skip_prefix(text, "0x")) base = 16;
  const auto value = take_integer<Integer>(text, base);
  return text.empty() ? value : std::nullopt;
}

}  // namespace zonetrace::trace
