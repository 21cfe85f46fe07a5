#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/kernel/meaning.hpp"

namespace zonetrace::trace::kernel {

/// An atrace marker, such as `B|pid|name`.
struct Marker {
  /// One of B E S F G H I N C, or 0 for any other text, which is legal too.
  char phase = 0;
  std::int32_t pid = 0;
  std::string_view name;
  /// OpenHarmony's call chain stood between `H:` and `name`, so the name is those two together.
  bool follows_chain = false;
  std::optional<std::string_view> track;
  /// The cookie or the value; the bits of a double if `real`.
  std::int64_t number = 0;
  bool real = false;
};

inline constexpr std::string_view marker_writer = "tracing_mark_write";

/// True for that function, however the compiler or the option sym-offset decorates its name.
bool is_marker_writer(std::string_view symbol);

/// In a `print` event, trace-cmd names the writer first, by its symbol or its address.
std::string_view without_marker_writer(std::string_view payload);

/// The text of a `bprint` or `bputs` event, if the kernel's own text would show it as a marker.
std::optional<std::string_view> marker_in_printk(std::string_view payload);

/// Empty if the text starts as a marker does, but lacks a field.
std::optional<Marker> read_marker(std::string_view text);

event::Detail meaning_of(const Marker& marker, Names& names);

}  // namespace zonetrace::trace::kernel
