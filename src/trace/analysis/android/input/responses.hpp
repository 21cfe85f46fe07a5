#pragma once

#include <map>
#include <vector>

#include "trace/analysis/android/display.hpp"

namespace zonetrace::trace {

/// Finds the first frame that could show what an app did with an input event. No trace says whether the
/// picture did change because of it.
class InputResponses {
 public:
  explicit InputResponses(const Display& display);

  /// For an event that this thread handled in that time; `none` if no frame followed from it.
  std::uint32_t frame_after(Upid upid, Utid utid, Interval handling);
  /// When the compositor took that frame's buffer, or the one that replaced it; else `no_time`.
  Timestamp latch_of(std::uint32_t frame) const { return latches_[frame]; }

 private:
  using Frames = std::vector<std::uint32_t>;

  std::uint32_t view_frame_after(Utid utid, Interval handling);
  std::uint32_t own_frame_after(Upid upid, Timestamp handled) const;
  bool was_kept_busy(Utid utid, Interval span, std::int64_t most_idle);

  const Display& display_;
  /// Choreographer's callbacks by their thread, and the frames that a process draws itself.
  std::map<Utid, Frames> callbacks_;
  std::map<Upid, Frames> own_frames_;
  std::vector<Timestamp> latches_;
};

}  // namespace zonetrace::trace
