#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/interval.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

struct Frame {
  /// The UI thread's slice, then the render thread's draws. Empty if only the frame timeline has it.
  std::vector<RowId> slices;
  Interval span;
  bool ended;
  Upid upid;
  /// The frame timeline has it, and gave `span` and these.
  bool on_timeline = false;
  std::optional<Timestamp> deadline;
  std::uint32_t jank_type = 0;
};

/// In time order.
std::vector<Frame> find_android_frames(const Model& model);
bool frame_passes(const Selector& selector, const Frame& frame);

/// With names in the filter, the slices of those names are the frames.
Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget);
/// Counts and percentiles for each process of such a table.
Table frame_statistics(const Table& frames);

}  // namespace zonetrace::trace
