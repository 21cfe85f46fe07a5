#pragma once

#include <vector>

#include "trace/analysis/interval.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace::exporting {

/// What a cut keeps, by row of the source. A row that is earlier than `range` moves to its start.
struct Choice {
  Interval range;
  std::vector<bool> slices;
  std::vector<bool> counters;
  std::vector<bool> samples;
  std::vector<std::pair<const TableSchema*, std::vector<RowId>>> records;
  /// Of the frame timeline.
  std::vector<bool> surfaces;
  /// Slices that get no duration, for beginning before the range or belonging to something that crosses it.
  std::vector<RowId> clipped;
  std::vector<StatedRefresh> refresh;
  /// By id in Model::event_names, those that pass --name.
  std::vector<bool> event_kinds;

  bool covers(Timestamp ts) const { return ts >= range.from && ts < range.to; }
  bool meets(Timestamp ts, Duration dur) const {
    return ts < range.to && (ts >= range.from || dur.is_open() || dur.extent() > range.from - ts);
  }
};

/// Throws Failure if nothing passes.
Choice choose(Selector& selector, bool whole_slices);

}  // namespace zonetrace::trace::exporting
