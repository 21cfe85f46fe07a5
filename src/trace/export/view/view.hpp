#pragma once

#include <optional>

#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/view.hpp"

namespace zonetrace::trace {

/// The page of whatever load_profile() read with this filter: a trace's if it was one, else a profile's.
Result<void> write_loaded_page(const LoadedProfile& loaded, const Filter& filter,
                               std::optional<Metric> metric, const ViewOptions& options,
                               const TextSink& sink);

}  // namespace zonetrace::trace
