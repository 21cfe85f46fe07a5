#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "zonetrace/text.hpp"

// Names come from other people's programs, and the kernel cuts them in the middle of a character.
// These functions keep them text wherever they are written.
namespace zonetrace::text {

struct Character {
  char32_t code;
  std::size_t size;
  bool valid;
};

/// The first UTF-8 character of `text`, which is not empty. A stray byte is one invalid character.
Character first_character(std::string_view text);

/// How many bytes at the start of `text` pass `test`. Whole blocks are tried first, in a loop with no early
/// exit, which compilers turn into vector instructions.
template <class Test>
std::size_t count_leading(std::string_view text, Test test) {
  constexpr std::size_t block = 16;
  std::size_t count = 0;
  for (; count + block <= text.size(); count += block) {
    unsigned char failed = 0;
    for (std::size_t i = 0; i < block; ++i) failed |= test(text.data()[count + i]) ? 0 : 1;
    if (failed != 0) break;
  }
  while (count < text.size() && test(text[count])) ++count;
  return count;
}

/// Appends a quoted JSON string; stray bytes become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

/// Appends `text` with control characters, direction overrides and stray bytes spelt as `\x1b`.
void append_printable(std::string& out, std::string_view text);

/// The same for whole lines of some format, whose line feeds and tabs stay. A character beyond ASCII is spelt
/// as `\u202e`, which leaves JSON valid.
std::string printable_lines(std::string_view text);

}  // namespace zonetrace::text
