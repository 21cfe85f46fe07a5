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

/// A flame graph as one picture, with each frame's figures as its tooltip. It holds no script.
std::string flame_graph_svg(const WeighedTree& tree, std::string_view title);

/// speedscope's own format: all threads merged, and then each of them if there are several.
std::string speedscope_json(const profiles::Data& data, Metric metric, std::string_view title);

}  // namespace zonetrace::trace
