#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/text/escape.hpp"

namespace zonetrace::zones {

/// "B|pid|name\n" or "E|pid\n", built without allocating, and short enough for every kernel.
struct MarkerLine {
  /// `kind` is 'B' or 'E'. Only a begin has a name.
  MarkerLine(char kind, std::int64_t pid, std::string_view name = {}) {
    bytes[0] = kind;
    bytes[1] = '|';
    size = static_cast<std::size_t>(std::to_chars(&bytes[2], &bytes[32], pid).ptr - bytes.data());
    if (kind == 'B') bytes[size++] = '|';
    if (kind == 'B' && name.empty()) name = "(unnamed)";
    while (!name.empty()) {
      const text::Character c = text::first_character(name);
      if (size + c.size >= bytes.size()) break;
      // A line break would let the name pass for an event of its own in the trace's text.
      for (const char byte : name.substr(0, c.size)) bytes[size++] = c.code < ' ' ? ' ' : byte;
      name.remove_prefix(c.size);
    }
    bytes[size++] = '\n';
  }

  std::array<char, 960> bytes;
  std::size_t size;
};

}  // namespace zonetrace::zones
