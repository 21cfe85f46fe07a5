#pragma once

#include "trace/analysis/hot_spots.hpp"
#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::trace {

/// As load_profile(), for a run that may be in memory already.
Result<LoadedProfile> zones_of(const Run& run, const ZoneOptions& options);

Result<HotSpots> hot_spots_of(const LoadedProfile& zones, std::optional<ZoneWeight> weight,
                              const HotSpotOptions& options);

}  // namespace zonetrace::trace
