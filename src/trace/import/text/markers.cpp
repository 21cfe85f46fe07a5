#include "trace/import/text/markers.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>

#include "trace/model/hash.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

bool read_value(std::string_view text, Marker& marker) {
  text = trim(text);
  skip_prefix(text, "+");
  if (const auto integer = to_integer<std::int64_t>(text)) {
    marker.number = *integer;
    return true;
  }
  double real = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), real);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(real)) return false;
  marker.real = real != std::trunc(real) || std::abs(real) >= 0x1p63;
  marker.number = marker.real ? std::bit_cast<std::int64_t>(real) : static_cast<std::int64_t>(real);
  return true;
}

/// A cookie only has to equal its partner, so one that is no number is hashed.
std::int64_t cookie_of(std::string_view text) {
  const auto number = to_integer<std::int64_t>(text);
  return number ? *number : static_cast<std::int64_t>(hash_bytes(text));
}

/// A name may hold bars, so the number is the last field, or the one before Chrome's category.
bool read_name_and_number(std::string_view text, Marker& marker) {
  auto last = take_after_last(text, "|");
  if (!last) return false;
  marker.name = text;
  if (marker.phase == 'C' ? read_value(*last, marker) : to_integer<std::int64_t>(*last).has_value()) {
    if (marker.phase != 'C') marker.number = cookie_of(*last);
    return true;
  }
  if (const auto before = take_after_last(text, "|"); before && read_value(*before, marker)) {
    marker.name = text;
    return true;
  }
  marker.number = cookie_of(*last);
  return marker.phase != 'C';
}

/// While a HiTraceChain is on, `[CHAIN,SPAN,PARENT]#` stands before the name. The span may differ between a
/// begin and its end (OpenHarmony's docs, "User-Mode Trace Format").
bool skip_hitrace_chain(std::string_view& text) {
  std::string_view rest = text;
  if (!skip_prefix(rest, "H:[")) return false;
  for (const std::string_view separator : {",", ",", "]#"}) {
    if (!take_integer<std::uint64_t>(rest, 16) || !skip_prefix(rest, separator)) return false;
  }
  text = rest;
  return true;
}

/// OpenHarmony: `H:name|NUMBER|level|...`, or in older releases `H:name NUMBER`.
bool read_hitrace_fields(std::string_view text, Marker& marker) {
  marker.follows_chain = skip_hitrace_chain(text);
  marker.name = take_until(text, '|');
  if (marker.phase == 'B' || marker.phase == 'I') return true;
  return read_value(take_until(text, '|'), marker) ||
         read_value(take_after_last(marker.name, " ").value_or(""), marker);
}

bool read_fields(std::string_view text, Marker& marker) {
  if (marker.phase == 'G' || marker.phase == 'H' || marker.phase == 'N') {
    if (!contains(text, "|")) return false;
    marker.track = take_until(text, '|');
  } else if (text.starts_with("H:")) {
    return read_hitrace_fields(text, marker);
  }
  switch (marker.phase) {
    case 'B':
    case 'I':
    case 'N':
      marker.name = text;
      return true;
    case 'H':
      marker.number = cookie_of(take_after_last(text, "|").value_or(text));
      return true;
    default:
      return read_name_and_number(text, marker);
  }
}

}  // namespace

bool is_marker_writer(std::string_view symbol) {
  // As in tracing_mark_write.llvm.123 and tracing_mark_write+0x8c/0x1a0.
  return symbol.substr(0, symbol.find_first_of(".+")) == marker_writer;
}

std::optional<std::string_view> marker_in_printk(std::string_view payload) {
  const std::string_view writer = trim(take_until(payload, ':'));
  if (!is_marker_writer(writer) && !writer.starts_with("0x")) return std::nullopt;
  return trim_front(payload);
}

std::string_view without_marker_writer(std::string_view payload) {
  if (payload.starts_with(marker_writer) || payload.starts_with("0x")) take_word(payload);
  if (payload.starts_with("ip=") && !take_word(payload).empty()) skip_prefix(payload, "buf=");
  return payload;
}

std::optional<Marker> read_marker(std::string_view text) {
  Marker marker;
  if (text == "E" || text.starts_with("E|")) return Marker{.phase = 'E'};
  if (text.size() < 2 || text[1] != '|' || !contains("BSFGHINC", text.substr(0, 1))) return marker;
  marker.phase = text[0];
  text.remove_prefix(2);
  const auto pid = take_integer<std::int32_t>(text);
  // A begin with no name is still a begin, or its end would close its parent.
  const bool nameless = marker.phase == 'B' && text.empty();
  if (!pid || !(skip_prefix(text, "|") || nameless) || !read_fields(text, marker)) return std::nullopt;
  marker.pid = *pid;
  return marker;
}

}  // namespace zonetrace::trace
