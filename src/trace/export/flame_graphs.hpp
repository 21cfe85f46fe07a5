#pragma once

#include <string>
#include <string_view>

#include "runtime/profile/data.hpp"
#include "trace/analysis/weighed_tree.hpp"

namespace zonetrace::trace {

/// A flame graph as one picture, with each frame's figures as its tooltip. It holds no script.
std::string flame_graph_svg(const WeighedTree& tree, std::string_view title);

/// speedscope's own format: all threads merged, and then each of them if there are several.
std::string speedscope_json(const profiles::Data& data, Metric metric, std::string_view title);

}  // namespace zonetrace::trace
