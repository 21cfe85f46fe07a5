#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// One picture of one layer. A time that the trace does not tell is `no_time`.
struct Buffer {
  /// The call that queued it.
  RowId slice = none;
  /// Its place among the frames; `none` if it has no row there.
  std::uint32_t frame = none;
  Timestamp queue_ts = no_time;
  /// When its fence signalled that the GPU was done with it.
  Timestamp ready_ts = no_time;
  /// When the display let go of it, if the GPU had to wait for that.
  Timestamp free_ts = no_time;
  Timestamp latch_ts = no_time;
  /// Only the frame timeline tells these two: when it was shown, and how long the compositor meant to take.
  Timestamp present_ts = no_time;
  std::int64_t composition_dur = 0;
  /// Without the timeline: how long after its latch the GPU kept it from the screen.
  std::int64_t fence_delay = 0;
  bool discarded = false;
  /// Buffers may be missing just before it.
  bool follows_gap = false;

  /// The time for which the picture before it stayed; 0 after an idle stretch.
  std::int64_t interval = 0;
  std::optional<std::int64_t> dropped;

  /// As if it had been latched only once it was ready.
  Timestamp taken_ts() const { return latch_ts == no_time ? no_time : latch_ts + fence_delay; }
  Timestamp shown_ts() const { return present_ts != no_time ? present_ts : taken_ts(); }
};

/// How a surface did in some stretch of time.
struct SurfaceStatistics {
  std::int64_t buffers = 0;
  /// Between the pictures that were shown, without idle stretches; ascending.
  std::vector<std::int64_t> intervals;
  std::optional<double> fps;
  std::optional<std::int64_t> dropped;
  std::optional<std::int64_t> discarded;
};

/// A layer and its buffers, with its statistics for the whole trace. What the trace cannot tell is empty or
/// `none`.
struct Surface : SurfaceStatistics {
  /// Empty if the trace does not name it.
  std::string layer;
  Upid upid = none;
  /// The thread that queued most of its buffers.
  Utid producer = none;
  /// A game, Flutter, a video or a wallpaper draws it, and not Android's views.
  bool draws_itself = false;
  /// It queues its buffers in bursts, with the times at which to show them, as a video player does.
  bool queues_ahead = false;
  /// The timeline also has layers that are only moved or faded. Their `buffers` is 0.
  bool gets_buffers = true;
  /// The track of the counter that its queue is read from.
  std::uint32_t counter = none;
  /// In the order in which they were queued.
  std::vector<Buffer> queue;
  /// Places in Display::frames(), ascending.
  std::vector<std::uint32_t> frames;
  /// The time from one picture to the next that it keeps when all is well.
  std::optional<std::int64_t> steady_interval;

  bool has_latches() const {
    return std::ranges::any_of(queue, [](const Buffer& buffer) { return buffer.latch_ts != no_time; });
  }
};

SurfaceStatistics statistics_of(const Surface& surface, Interval range);

}  // namespace zonetrace::trace
