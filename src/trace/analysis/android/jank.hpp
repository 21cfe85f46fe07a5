#pragma once

#include <cstdint>
#include <string>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// The compositor's verdict, as a set of bits.
std::uint32_t jank_of(const TimelineFrame& surface);

/// The compositor's reasons for a late frame, such as "app_deadline_missed, buffer_stuffing", or "none".
/// Empty if it gave no verdict.
std::string jank_names(std::uint32_t jank_type);

}  // namespace zonetrace::trace
