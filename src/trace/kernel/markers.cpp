#include "trace/kernel/markers.hpp"

#include <fast_float/fast_float.h>

#include <bit>
#include <cmath>

#include "trace/kernel/event_text.hpp"
#include "trace/model/hash.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::kernel {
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

/// A name may hold bars, so the number is the last field, or the one before Chrome's category (Perfetto's
/// ParseSystraceTracePoint).
bool read_name_and_number(std::string_view text, Marker& marker) {
  auto last = take_after_last(text, "|");
  if (!last) return false;
  marker.name = text;
  if (marker.phase != 'C') marker.number = cookie_of(*last);
  if (marker.phase == 'C' ? read_value(*last, marker) : to_integer<std::int64_t>(*last).has_value())
    return true;
  if (const auto before = take_after_last(text, "|"); before && read_value(*before, marker)) {
    marker.name = text;
    return true;
  }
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
  if (marker.phase == 'H') {
    marker.number = cookie_of(take_after_last(text, "|").value_or(text));
    return true;
  }
  marker.name = text;
  return marker.phase == 'B' || marker.phase == 'I' || marker.phase == 'N' ||
         read_name_and_number(text, marker);
}

Meaning driver_marker(Names& names, std::string_view phase, std::int32_t pid, std::string_view name,
                      std::int64_t value) {
  if (phase.size() != 1 || !contains("BESFIC", phase)) return std::monostate();
  return meaning_of({.phase = phase[0], .pid = pid, .name = trim_back(name), .number = value}, names);
}

Meaning mdss_marker(Names& names, std::string_view phase, std::int32_t pid, std::string_view name) {
  return driver_marker(names, phase, pid, name, 0);
}

Meaning lwis_marker(Names& names, std::string_view phase, std::int32_t pid, std::string_view device,
                    std::string_view function, std::int64_t value) {
  return driver_marker(names, phase, pid, std::string("lwis-").append(device).append(":").append(function),
                       value);
}

Meaning function_entry(Names& names, Unused, const std::optional<Symbol>& function) {
  if (!function || function->name.empty()) return std::monostate();
  return event::Begin{no_id, names(function->name)};
}

Meaning function_exit(Names&, Unused, const std::optional<Symbol>& function) {
  if (!function || function->name.empty()) return std::monostate();
  return event::End{};
}

/// The kernel's own formats start with `--> NAME` and `<-- NAME` (kernel/trace/trace_entries.h).
void read_function_call(const EventType& type, std::string_view payload, Values& values) {
  read_declared_text(type, payload, values);
  if (skip_prefix(payload, "--> ") || skip_prefix(payload, "<-- ")) values[type.find("func")].text = payload;
}

}  // namespace

std::span<const Declaration> marker_events() {
  static constexpr Declaration events[] = {
      {.number = 3, .name = "ftrace/tracing_mark_write", .format = "{buf=2:str}", .role = Role::marker},
      {.name = "ftrace/print", .role = Role::print},
      {.name = "ftrace/bprint", .role = Role::printk},
      {.name = "ftrace/bputs", .role = Role::printk},
      // Drivers' events that print as markers do. The flag of the first is 1, 2 or 4.
      {.number = 331,
       .name = "systrace/0",
       .format = "{1:C,B,E,B,C}|{3:int}|{2:str}|{4:int}",
       .meaning = means<driver_marker>,
       .role = Role::driver_marker},
      {80, "mdss/tracing_mark_write", "{3:phase}|{1:int}|{2:str}", means<mdss_marker>},
      {333, "sde/tracing_mark_write", "{3|5:phase}|{1:int}|{2:str}|{4:marker_value}", means<driver_marker>},
      {348, "dpu/tracing_mark_write", "{5|3:phase}|{1:int}|{4|2:str}|{6:marker_value}", means<driver_marker>},
      {349, "g2d/tracing_mark_write", "{5:letter}|{1:int}|{4:str}|{6:marker_value}", means<driver_marker>},
      {350, "mali/tracing_mark_write", "{3:letter}|{2:int}|{1:str}|{4:marker_value}", means<driver_marker>},
      {467, "lwis/tracing_mark_write", "{2:letter}|{3:int}|lwis-{1:str}:{4:str}|{5:marker_value}",
       means<lwis_marker>},
      {484, "samsung/tracing_mark_write", "{4|3:phase}|{1:int}|{2:str}|{5:marker_value}",
       means<driver_marker>},
      {.number = 437,
       .name = "ftrace/funcgraph_entry",
       .format = "depth={1:int} func={2:symbol}",
       .meaning = means<function_entry>,
       .role = Role::function_call,
       .read_text = read_function_call},
      {.number = 438,
       .name = "ftrace/funcgraph_exit",
       .format = "depth={2:int} func={3:symbol} calltime={1:uint} rettime={5:uint} overrun={4:uint}",
       .meaning = means<function_exit>,
       .recurs = Recurs::never,
       .role = Role::function_call,
       .read_text = read_function_call},
  };
  return events;
}

event::Detail meaning_of(const Marker& marker, Names& names) {
  if (marker.phase == 0) return std::monostate();
  if (marker.phase == 'E') return event::End{};
  const StringId name = marker.phase == 'H'    ? none
                        : marker.follows_chain ? names(std::string("H:").append(marker.name))
                                               : names(marker.name);
  const StringId track = marker.track ? names(*marker.track) : none;
  switch (marker.phase) {
    case 'B':
      return event::Begin{marker.pid, name};
    case 'C':
      return event::Counter{marker.pid, none, name, marker.real, marker.number};
    case 'I':
    case 'N':
      return event::Instant{marker.pid, name, track};
    default:
      return event::Async{marker.pid, name, track, marker.phase == 'S' || marker.phase == 'G', marker.number};
  }
}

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

}  // namespace zonetrace::trace::kernel
