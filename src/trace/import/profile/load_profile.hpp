#pragma once

#include <string>

#include "trace/analysis/profile_filter.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// Reads a saved profile, folded stacks or the slices of a trace, whichever the file holds.
/// "-" is standard input.
Result<LoadedProfile> load_profile(const std::string& path, const ProfileFilter& filter = {},
                                   const LoadOptions& options = {});

}  // namespace zonetrace::trace
