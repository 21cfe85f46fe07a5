#pragma once

#include <vector>

#include "trace/analysis/interval.hpp"
#include "trace/analysis/selector.hpp"

namespace zonetrace::trace::exporting {

/// What a cut keeps, by row of the source. A row that is earlier than `range` moves to its start.
struct Choice {
  Interval range;
  std::vector<bool> slices;
  std::vector<bool> counters;
  std::vector<bool> samples;
  /// By id in Model::event_names, those that pass --name.
  std::vector<bool> event_kinds;

  bool covers(Timestamp ts) const { return ts >= range.from && ts < range.to; }
};

/// Throws Failure if nothing passes.
Choice choose(Selector& selector, bool whole_slices);

}  // namespace zonetrace::trace::exporting
