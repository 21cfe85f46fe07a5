#pragma once

#include <string>
#include <vector>

#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/roles.hpp"

namespace zonetrace::trace {

/// A frame that was dropped or went over its budget.
struct SlowFrame {
  const Frame* frame = nullptr;
  /// The time for which the screen stood still, or failing that the time past the budget.
  std::int64_t cost = 0;
  /// Empty for the least costly of a process that has very many.
  std::optional<Verdict> verdict;
  /// It only queued behind another slow frame, and its verdict has the diagnosis of that one.
  bool only_queued = false;
  /// A finding about the whole device has taken it as one of its effects.
  bool is_taken = false;
};

std::int64_t time_over_budget(const Frame& frame);

/// Those of programs that pass the selector, in time order.
std::vector<SlowFrame> find_slow_frames(Display& display, const Roles& roles, const Selector& selector);

/// Sums over some slow frames.
struct FrameTally {
  std::int64_t slow = 0;
  std::int64_t dropped = 0;
  /// Slow frames of which the trace does not tell whether they were dropped.
  std::int64_t uncertain = 0;
  /// That of the frames that were felt, or if none was, of all.
  std::int64_t cost = 0;
  /// A dropped one if there is any.
  const SlowFrame* worst = nullptr;

  void add(const SlowFrame& slow_frame);
  /// The frames that the user saw, or may have seen.
  std::int64_t felt() const { return dropped + uncertain; }
  /// "dropped 4 frames" or "had 2 frames over budget".
  std::string in_words() const;
};

}  // namespace zonetrace::trace
