#pragma once

#include "trace/import/chrome/chrome_trace.hpp"

namespace zonetrace::trace::chrome {

enum class ListEnd { closed, between_events, within_an_event };

/// Reads events up to and including the `]` after them, on several threads. Commas are optional, and a
/// damaged event costs only itself. `usual_phase` is that of an event that names none, or 0.
ListEnd read_event_list(PeekStream& input, const ReadSettings& settings, char usual_phase,
                        ChromeTrace& trace);

}  // namespace zonetrace::trace::chrome
