#pragma once

#include <optional>
#include <span>

#include "trace/import/chrome/event_decoder.hpp"

namespace zonetrace::trace::chrome {

inline constexpr std::string_view clock_sync_label = "trace_event_clock_sync: ";

/// What to add to a time of the JSON to get the kernel's, if a `trace_event_clock_sync` marker says.
std::optional<std::int64_t> clock_offset(const Model& kernel, std::span<const ClockSync> syncs);

}  // namespace zonetrace::trace::chrome
