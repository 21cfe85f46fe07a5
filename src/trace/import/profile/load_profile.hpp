#pragma once

#include <string>

#include "trace/analysis/fold_trace.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// Reads a saved profile, folded stacks or the slices or samples of a trace, whichever the file holds.
/// "-" is standard input.
Result<LoadedProfile> load_profile(const std::string& path, const ProfileFilter& filter = {},
                                   const LoadOptions& options = {}, const SampleChoice& samples = {});

}  // namespace zonetrace::trace
