#include "runtime/profiler/marker_line.hpp"

#include <charconv>

#include "runtime/text/escape.hpp"

namespace zonetrace::zones {

MarkerLine::MarkerLine(char kind, std::int64_t pid) {
  bytes_[0] = kind;
  bytes_[1] = '|';
  size_ = static_cast<std::size_t>(std::to_chars(&bytes_[2], &bytes_[32], pid).ptr - bytes_.data());
}

MarkerLine MarkerLine::begin(std::int64_t pid, std::string_view name) {
  MarkerLine line('B', pid);
  line.bytes_[line.size_++] = '|';
  if (name.empty()) name = "(unnamed)";
  while (!name.empty()) {
    const text::Character c = text::first_character(name);
    if (line.size_ + c.size >= line.bytes_.size()) break;
    // A line break would let the name pass for an event of its own in the trace's text.
    for (const char byte : name.substr(0, c.size)) line.bytes_[line.size_++] = c.code < ' ' ? ' ' : byte;
    name.remove_prefix(c.size);
  }
  line.bytes_[line.size_++] = '\n';
  return line;
}

MarkerLine MarkerLine::end(std::int64_t pid) {
  MarkerLine line('E', pid);
  line.bytes_[line.size_++] = '\n';
  return line;
}

}  // namespace zonetrace::zones
