#pragma once

#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/why/diagnosis/diagnostician.hpp"

namespace zonetrace::trace {

/// The way of a frame through its threads.
struct FramePath {
  Work work;
  /// The time for which it waited for those threads to finish the frame before. That is no part of `work`.
  std::int64_t behind = 0;
  /// The thread that did so.
  Utid busy_thread = none;

  std::int64_t length() const;
};

class FramePaths {
 public:
  explicit FramePaths(Explainer& explainer);
  /// `previous` is the last frame before it that the same threads drew, or null.
  FramePath of(const Frame& frame, const Frame* previous) const;
  std::span<const Utid> logic_threads(Upid upid) const {
    return upid == none ? std::span<const Utid>() : threads_[upid].logic;
  }

 private:
  FramePath of_buffer(const Frame& frame) const;
  FramePath by_markers(const Frame& frame, const Frame* previous) const;
  FramePath by_activity(const Frame& frame, const Frame* previous) const;

  Explainer& explainer_;
  std::vector<FrameThreads> threads_;
};

}  // namespace zonetrace::trace
