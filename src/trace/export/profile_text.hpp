#pragma once

#include <optional>
#include <string>

#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/convert.hpp"

namespace zonetrace::trace {

struct ProfileTextOptions {
  std::optional<Metric> metric;
  /// Of time in folded stacks: "ms", "us" or "ns".
  std::optional<std::string> unit;
  std::string title;
};

Result<std::string> profile_text(const LoadedProfile& profile, ProfileFormat format,
                                 const ProfileTextOptions& options);

}  // namespace zonetrace::trace
