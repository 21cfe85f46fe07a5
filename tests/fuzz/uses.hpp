#pragma once

#include <string>
#include <string_view>

#include "trace/analysis/profile_filter.hpp"
#include "zonetrace/trace.hpp"

// What people go on to do with a file that loaded. Odd values that a reader lets through show only there.
namespace zonetrace::fuzz {

void use_trace(const Trace& trace, std::string_view input);
void use_profile(const trace::LoadedProfile& profile, std::string_view input);

/// Every cell of the tables that hold the recording.
std::string cells_of(const Trace& trace);

}  // namespace zonetrace::fuzz
