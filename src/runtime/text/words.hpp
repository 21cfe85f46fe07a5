#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string_view>

// Small steps in taking text apart. A function named take_ removes what it read from its argument.
namespace zonetrace::text {

/// Spaces, tabs, line ends and the other control characters, such as the zero that ends a device-tree string.
inline bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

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

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [text](std::string_view start) { return text.starts_with(start); });
}

/// The text before the first `separator`, or all of it. The separator is removed too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

inline std::string_view take_word(std::string_view& text) {
  text = trim_front(text);
  const auto size = static_cast<std::size_t>(std::find_if(text.begin(), text.end(), is_blank) - text.begin());
  const std::string_view word = text.substr(0, size);
  text = trim_front(text.substr(size));
  return word;
}

}  // namespace zonetrace::text
