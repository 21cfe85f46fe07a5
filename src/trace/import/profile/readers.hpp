#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace/analysis/profile_filter.hpp"

// The readers throw Failure.
namespace zonetrace::trace {

/// Each path is printed whole, so output grows with the square of the depth.
constexpr std::uint32_t deepest_profile = 10'000;

bool is_saved_profile(std::string_view head);
LoadedProfile read_saved_profile(std::string json);

bool is_folded_stacks(std::string_view head, bool is_whole_file);
LoadedProfile read_folded_stacks(std::string_view text);

}  // namespace zonetrace::trace
