#pragma once

#include <optional>
#include <span>
#include <vector>

#include "trace/analysis/android/display.hpp"

// The frames that pass a filter, gathered as the page of `frames` tells of them.
namespace zonetrace::report {

struct FrameCounts {
  std::int64_t frames = 0;
  std::int64_t slow = 0;
  /// Refreshes, of the frames for which the trace tells.
  std::int64_t dropped = 0;
  /// The frames, and the slow frames, for which it does not.
  std::int64_t unsure = 0;
  std::int64_t slow_unsure = 0;

  void add(const trace::Frame& frame);
  void operator+=(const FrameCounts& other);
};

/// The frames of one surface, or those of a process whose surface is unknown.
struct SurfaceFrames {
  trace::Upid upid = trace::none;
  /// Null if it is unknown.
  const trace::Surface* surface = nullptr;
  bool are_zones = false;
  /// Empty for a surface with too few pictures to have a rate.
  std::optional<double> fps;
  FrameCounts counts;
  /// Ascending.
  std::vector<std::int64_t> durations;
};

/// The slow and dropped frames of one process that have one cause.
struct CauseGroup {
  /// With those that only queued behind them.
  FrameCounts counts;
  std::int64_t queued_behind = 0;
  const trace::Frame* worst = nullptr;
  trace::Verdict verdict;

  bool was_seen() const { return counts.dropped > 0; }
  bool was_unseen() const { return counts.dropped == 0 && counts.slow_unsure == 0; }
};

struct FrameGroups {
  /// The foreground's first, and then by drops.
  std::vector<SurfaceFrames> surfaces;
  /// Those that the user saw, then those that the user may have seen, then the rest; the foreground's first.
  std::vector<CauseGroup> causes;
  /// The callbacks that drew nothing, by process; the most first.
  std::vector<std::pair<trace::Upid, std::int64_t>> idle;
  /// The frames of which the trace holds too little to judge.
  std::int64_t partial = 0;
};

FrameGroups group_frames(trace::Display& display, const trace::Selector& selector,
                         std::span<const trace::Upid> foreground);

}  // namespace zonetrace::report
