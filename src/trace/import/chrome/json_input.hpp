#pragma once

#include <string>

#include "trace/import/format.hpp"

namespace zonetrace::trace::chrome {

/// JSON that is read as it comes, so that a file need not fit in memory or be whole.
class JsonInput {
 public:
  JsonInput(PeekStream& stream, const ReadSettings& settings, bool is_plain_file)
      : stream_(stream), settings_(settings), is_plain_file_(is_plain_file) {}

  const ReadSettings& settings() const { return settings_; }
  std::string_view peek(std::size_t size) { return stream_.peek(size); }
  void skip(std::size_t size);
  /// Passes over blanks and these characters, and gives what follows, or 0 at the end.
  char next(std::string_view passed_over = {});
  /// The value that comes next. If the input ends first, all that is left, and `whole` is false.
  std::string take_value(bool& whole);

 private:
  PeekStream& stream_;
  const ReadSettings& settings_;
  const bool is_plain_file_;
  std::uint64_t position_ = 0;
};

}  // namespace zonetrace::trace::chrome
