#pragma once

#include <string_view>

#include "trace/import/chrome/chrome_trace.hpp"
#include "trace/import/chrome/embedded_text.hpp"

namespace zonetrace::trace::chrome {

struct Document {
  /// `systemTraceEvents`, then any `androidProcessDump`. Empty if both are blank.
  TextPieces kernel_text;
  /// It has a member that only a trace has.
  bool is_trace = false;
  /// It is an array with no `]`, which the format allows.
  bool unclosed = false;
};

bool starts_as_json(std::string_view text);

/// Reads the array form, the object form or one event a line, and any more that follow it.
Document read_document(TraceBytes json, ChromeTrace& trace);

}  // namespace zonetrace::trace::chrome
