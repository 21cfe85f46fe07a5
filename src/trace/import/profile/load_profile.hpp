#pragma once

#include <string>

#include "trace/analysis/fold_trace.hpp"
#include "trace/import/load.hpp"

namespace zonetrace::trace {

/// Reads a saved profile, folded stacks or the slices or samples of a trace, whichever the file holds.
/// "-" is standard input.
Result<LoadedProfile> load_profile(const std::string& path, ModelReader read_trace,
                                   const ProfileFilter& filter = {}, const LoadOptions& options = {},
                                   const SampleChoice& samples = {});

/// Each path is printed whole, so output grows with the square of the depth.
constexpr std::uint32_t deepest_profile = 10'000;

/// Its readers, which throw Failure.
bool is_saved_profile(std::string_view head);
LoadedProfile read_saved_profile(std::string json);

bool is_folded_stacks(std::string_view head, bool is_whole_file);
LoadedProfile read_folded_stacks(std::string_view text);

}  // namespace zonetrace::trace
