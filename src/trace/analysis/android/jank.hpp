#pragma once

#include <cstdint>
#include <string>

namespace zonetrace::trace {

/// The compositor's reasons for a late frame, such as "app_deadline_missed, buffer_stuffing", or "none".
/// Empty if it gave no verdict.
std::string jank_names(std::uint32_t jank_type);

}  // namespace zonetrace::trace
