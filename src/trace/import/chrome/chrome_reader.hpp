#pragma once

#include "trace/import/chrome/chrome_trace.hpp"
#include "trace/import/chrome/embedded_text.hpp"

namespace zonetrace::trace::chrome {

/// Reads the array form, the object form or one event a line, and any more that follow it. Gives
/// `systemTraceEvents` and then any `androidProcessDump`, or nothing if both are blank.
TextPieces read_document(const TraceBytes& json, ChromeTrace& trace);

}  // namespace zonetrace::trace::chrome
