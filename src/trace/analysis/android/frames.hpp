#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t period_at_60_hertz = 16'666'667;
/// TimelineFrame::present_type of a buffer that was never shown.
inline constexpr std::uint32_t present_type_dropped = 4;

/// One picture on its way from a program to the screen.
// NOLINTNEXTLINE(*.Padding): its members are in the order in which they become known
struct Frame {
  enum class Kind : std::uint8_t {
    /// Android's views: a Choreographer callback with its draws, or a frame that only the timeline has.
    view,
    /// A buffer that a game, Flutter, a video or a wallpaper queued by itself.
    buffer,
    /// A program's own zone.
    zone,
  };
  Kind kind = Kind::view;
  /// The UI thread's slice, then the render thread's draws; for a buffer, the slice that queued it. Empty if
  /// only the compositor tells of it.
  std::vector<RowId> slices;
  /// The markers within its first slice that it is found or joined by.
  std::vector<RowId> inner_markers;
  /// Its rows of the frame timeline, which then give `span` and the rest.
  std::vector<RowId> timeline_rows;
  /// All of it if it has `ended`, else the time for which it certainly lasted.
  Interval span;
  bool ended = true;
  /// A cut holds too little of it to say what its budget was.
  bool clipped = false;
  Upid upid = none;
  std::optional<Timestamp> deadline;
  std::uint32_t jank_type = 0;

  // The rest is filled in by Display. What the trace cannot tell is empty, `none` or `no_time`.
  std::int64_t budget = 0;
  /// The trace shows no rate for it, so it is held to 60 Hz.
  bool is_budget_assumed = false;
  /// It took longer than its budget, whether or not the user saw that.
  std::optional<bool> missed;
  /// The refreshes that showed no new picture because of it.
  std::optional<std::int64_t> dropped;
  std::optional<bool> drew;
  /// Its place in Display::surfaces().
  std::uint32_t surface = none;
  /// The thread that queued its buffer.
  Utid producer = none;
  /// When its buffer was queued, taken by the compositor, and shown; without the timeline, the latch stands
  /// for that. A discarded one was never taken.
  Timestamp queue_ts = no_time;
  Timestamp latch_ts = no_time;
  Timestamp present_ts = no_time;
  bool discarded = false;
  /// When it should have begun: earlier than `span` if its thread was busy at the vsync.
  Timestamp intended_ts = no_time;
  /// When the display let go of its buffer, if the GPU had to wait for that; and when the GPU was done with
  /// it.
  Timestamp free_ts = no_time;
  Timestamp ready_ts = no_time;
  /// When the picture before it was replaced: at its own latch or, if it was discarded, at a later one's.
  Timestamp replaced_ts = no_time;
  /// For a buffer: its producer had had nothing to draw.
  bool follows_idle = false;
  /// The last frame before it that the same threads drew.
  std::uint32_t previous = none;
  /// The timeline says that it was held up. That alone is latency, and no drop.
  bool is_late = false;

  /// A callback that drew nothing is in no statistic.
  bool counts() const { return drew != false && missed.has_value(); }
  bool has_drops() const { return dropped > 0; }
  bool needs_diagnosis() const { return has_drops() || (drew != false && (missed == true || is_late)); }
};

/// The view frames, in time order.
std::vector<Frame> find_android_frames(const Model& model);
std::vector<Frame> frames_of_slices(const Model& model, const std::vector<RowId>& slices);
/// The display's refresh period and its changes all through `range`: as a cut states them, or from Android's
/// VSYNC counters or frame timeline, or else from the pace of the frames themselves. Empty if the trace does
/// not tell.
std::vector<StatedRefresh> refresh_periods(const Model& model, const std::vector<Frame>& frames,
                                           Interval range);
bool frame_passes(const Selector& selector, const Frame& frame);

TableSchema frame_schema();
TableSchema frame_stats_schema();
TableSchema surface_schema();
/// With names in the filter, the slices of those names are the frames.
Table frames_table(Explainer& explainer, const Filter& filter, std::optional<std::int64_t> budget = {});
/// Counts and percentiles for each process of such a table.
Table frame_statistics(const Table& frames);
Table surfaces_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
