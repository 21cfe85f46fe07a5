#pragma once

#include <optional>
#include <string_view>

#include "trace/import/builder/event.hpp"

// The two kinds of line in `perf script` text.
namespace zonetrace::trace::perf_script {

/// `COMM [PID/]TID [[CPU]] [MODE] TIME: [PERIOD] EVENT: REST`, where `-F` may leave any column out
/// (perf's builtin-script.c, perf_sample__fprintf_start).
struct Header {
  /// Empty if perf did not know it, and printed `:TID` (util/thread.c, thread__new).
  std::string_view comm;
  std::int32_t pid = no_id;
  std::int32_t tid = no_id;
  bool has_id_column = false;
  std::uint32_t cpu = none;
  Timestamp ts = no_time;
  std::int64_t period = 0;
  /// A tracepoint goes without its group.
  std::string_view event;
  bool is_tracepoint = false;
  /// A tracepoint's payload, a sample's only frame, or a `PERF_RECORD_` of perf's own.
  std::string_view rest;
};

std::optional<Header> read_header(std::string_view line);
/// One that has an id and an event. Other text seldom looks like that.
std::optional<Header> read_plain_header_without_time(std::string_view line);
/// Nearly any text is one, so it counts only if a frame follows.
Header read_header_without_time(std::string_view line);

/// `ADDRESS [SYMBOL[+OFFSET]] [(FILE)]` (perf's util/evsel_fprintf.c). What is unknown is empty.
struct Frame {
  std::string_view function;
  std::string_view module;
  bool has_module_column = false;
  bool inlined = false;
};

std::optional<Frame> read_frame(std::string_view line);
/// The sampled instruction in a header's `rest`, among whatever other columns `-F` has added.
std::optional<Frame> read_only_frame(std::string_view rest);

/// perf pads an address to 16 places after a tab (sample__fprintf_callchain), which may now be spaces.
bool is_padded_frame(std::string_view line);
/// A line that `-F` adds below a frame or a stack: source, registers, instruction bytes, branches or pages.
bool is_annotation(std::string_view line);

}  // namespace zonetrace::trace::perf_script
