#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"

namespace zonetrace::trace {

enum class ProfileFormat { folded, speedscope, svg, profile };

std::optional<ProfileFormat> profile_format_named(std::string_view name);
/// Ask this before trace_format_of_path(): two of its endings also end in ".json".
std::optional<ProfileFormat> profile_format_of_path(std::string_view path);

struct ProfileTextOptions {
  std::optional<Metric> metric;
  /// Of time in folded stacks: "ms", "us" or "ns".
  std::optional<std::string> unit;
  std::string title;
};

Result<std::string> profile_text(const LoadedProfile& profile, ProfileFormat format,
                                 const ProfileTextOptions& options);

}  // namespace zonetrace::trace
