#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace zonetrace::trace {

/// An atrace marker, such as `B|pid|name`.
struct Marker {
  /// One of B E S F G H I N C, or 0 for any other text, which is legal too.
  char phase = 0;
  std::int32_t pid = 0;
  std::string_view name;
  std::optional<std::string_view> track;
  /// The cookie or the value; the bits of a double if `real`.
  std::int64_t number = 0;
  bool real = false;
};

/// In a `print` event, trace-cmd names the writer first, by its symbol or its address.
std::string_view without_marker_writer(std::string_view payload);

/// Empty if the text starts as a marker does, but lacks a field.
std::optional<Marker> read_marker(std::string_view text);

}  // namespace zonetrace::trace
