#pragma once

#include <vector>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/reason.hpp"

namespace zonetrace::trace {

/// The slices in which each thread freed or compacted memory.
inline RowsByKey reclaims_by_thread(const Model& model) {
  const StringId name = model.strings.find("reclaim");
  return {name == none ? 0 : model.slices.ts.size(), model.threads.size(), [&](RowId row) {
            const SliceTrack& track = model.slice_track(row);
            return track.kind == SliceKind::kernel && track.name == name ? track.utid : none;
          }};
}

/// Splits the stretches at the ends of these slices, and marks the parts within them.
inline std::vector<Stretch> with_reclaim(const Model& model, const std::vector<Stretch>& stretches,
                                         Rows slices) {
  std::vector<Timestamp> edges;
  for (const RowId slice : slices) {
    if (model.slices.dur[slice].is_lost()) continue;
    const Interval span = reach_of_slice(model, slice);
    edges.insert(edges.end(), {span.from, span.to});
  }
  std::vector<Stretch> split;
  std::size_t passed = 0;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const Timestamp end = i + 1 < stretches.size() ? stretches[i + 1].ts : model.last_ts();
    for (Stretch part = stretches[i];; part.ts = edges[passed]) {
      while (passed < edges.size() && edges[passed] <= part.ts) ++passed;
      part.reason.in_reclaim = passed % 2 == 1 && part.reason.cause != Cause::unknown;
      split.push_back(part);
      if (passed == edges.size() || edges[passed] >= end) break;
    }
  }
  return split;
}

}  // namespace zonetrace::trace
