#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t period_at_60_hertz = 16'666'667;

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
};

/// In time order.
std::vector<Frame> find_android_frames(const Model& model);
/// The display's refresh period and its changes all through `range`: as a cut states them, or from Android's
/// VSYNC counters, or else from the pace of the frames themselves. Empty if the trace does not tell.
std::vector<StatedRefresh> refresh_periods(const Model& model, const std::vector<Frame>& frames,
                                           Interval range);
bool frame_passes(const Selector& selector, const Frame& frame);

TableSchema frame_schema();
TableSchema frame_stats_schema();
/// With names in the filter, the slices of those names are the frames.
Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget = {});
/// Counts and percentiles for each process of such a table.
Table frame_statistics(const Table& frames);

}  // namespace zonetrace::trace
