#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

// Small steps in taking text apart. A function named take_ or skip_ removes what it read from its argument.
namespace zonetrace::trace {

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }
/// Spaces, tabs, line ends and the other control characters.
inline bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

inline bool all_digits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

inline std::string_view trim_front(std::string_view text) {
  const char* first = text.data();
  const char* const end = first + text.size();
  while (first != end && is_blank(*first)) ++first;
  return {first, static_cast<std::size_t>(end - first)};
}

inline std::string_view trim_back(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view trim(std::string_view text) { return trim_front(trim_back(text)); }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != npos; }

/// `lower` is in lower case.
inline bool starts_with_any_case(std::string_view text, std::string_view lower) {
  return text.size() >= lower.size() && std::equal(lower.begin(), lower.end(), text.begin(),
                                                   [](char a, char b) { return a == to_lower(b); });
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

/// The text before the first `separator`, or all of it. The separator is removed too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

/// The text after the last `separator`, if there is one.
inline std::optional<std::string_view> take_after_last(std::string_view& text, std::string_view separator) {
  const std::size_t at = text.rfind(separator);
  if (at == npos) return std::nullopt;
  const std::string_view tail = text.substr(at + separator.size());
  text = text.substr(0, at);
  return tail;
}

inline std::string_view take_word(std::string_view& text) {
  text = trim_front(text);
  const auto size = static_cast<std::size_t>(std::find_if(text.begin(), text.end(), is_blank) - text.begin());
  const std::string_view word = text.substr(0, size);
  text = trim_front(text.substr(size));
  return word;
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
