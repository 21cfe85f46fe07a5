#pragma once

#include <deque>

#include "trace/import/chrome/chrome_trace.hpp"

// The readers of a JSON file, and of its two parts that may be most of it.
namespace zonetrace::trace::chrome {

/// Kernel text, which stands in JSON as one string. Each piece holds whole lines.
using TextPieces = std::deque<std::string>;

/// Reads the array form, the object form or one event a line, and any more that follow it. Gives
/// `systemTraceEvents` and then any `androidProcessDump`, or nothing if both are blank.
TextPieces read_document(const TraceBytes& json, ChromeTrace& trace);

enum class ListEnd { closed, between_events, within_an_event };

/// Reads events up to and including the `]` after them, on several threads. Commas are optional, and a
/// damaged event costs only itself. `usual_phase` is that of an event that names none, or 0.
ListEnd read_event_list(PeekStream& input, const ReadSettings& settings, char usual_phase,
                        ChromeTrace& trace);

/// Appends the string that comes next. If the input ends first, only its whole lines, and the result is
/// false.
bool read_text_string(PeekStream& input, std::size_t piece_size, TextPieces& pieces);

/// The first and last piece, and between them the lines that contain `wanted`.
std::string excerpt_of(const TextPieces& pieces, std::string_view wanted);

}  // namespace zonetrace::trace::chrome
