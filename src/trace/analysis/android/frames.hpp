#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/android/refresh_period.hpp"
#include "trace/analysis/interval.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

struct Frame {
  /// The UI thread's slice, then the render thread's draws. Empty if only the frame timeline has it.
  std::vector<RowId> slices;
  /// The markers within its first slice that it is found or joined by.
  std::vector<RowId> inner_markers;
  /// Its rows of the frame timeline, which then give `span` and the rest.
  std::vector<RowId> surfaces;
  /// All of it if it has `ended`, else the time for which it certainly lasted.
  Interval span;
  bool ended = true;
  /// A cut holds too little of it to say what its budget was.
  bool clipped = false;
  Upid upid = none;
  std::optional<Timestamp> deadline;
  std::uint32_t jank_type = 0;

  std::int64_t least_dur() const { return span.length(); }
};

/// In time order.
std::vector<Frame> find_android_frames(const Model& model);
RefreshPeriod refresh_period_of(const Model& model, const std::vector<Frame>& frames);
bool frame_passes(const Selector& selector, const Frame& frame);

TableSchema frame_schema();
TableSchema frame_stats_schema();
/// With names in the filter, the slices of those names are the frames.
Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget);
/// Counts and percentiles for each process of such a table.
Table frame_statistics(const Table& frames);

}  // namespace zonetrace::trace
