#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/android/frames.hpp"
#include "trace/analysis/why/diagnosis/diagnostician.hpp"

namespace zonetrace::trace {

/// A layer that got buffers. What the trace cannot tell is empty or `none`.
struct Surface {
  /// Empty if the trace does not name it.
  std::string layer;
  Upid upid = none;
  /// The thread that queued most of its buffers.
  Utid producer = none;
  /// A game, Flutter, a video or a wallpaper draws it, and not Android's views.
  bool draws_itself = false;
  /// Places in Display::frames(), ascending.
  std::vector<std::uint32_t> frames;
  std::int64_t buffers = 0;
  /// The time from one picture to the next that it keeps when all is well.
  std::optional<std::int64_t> steady_interval;
  /// Between the pictures that were shown, without idle stretches; ascending.
  std::vector<std::int64_t> intervals;
  std::optional<double> fps;
  std::optional<std::int64_t> dropped;
  std::optional<std::int64_t> discarded;
};

/// What sets a surface's frame rate.
struct Bound {
  /// `cpu`, `gpu`, `pacing` or `heat`; empty if the trace does not tell.
  std::string_view label;
  /// For `cpu` and `heat`, the thread that takes longest.
  Utid utid = none;
  /// The evidence, as a clause.
  std::string detail;
};

struct FrameChoice {
  /// If there are any, the slices of these names are the frames.
  std::vector<std::string> names;
  std::optional<std::int64_t> budget;
};

/// What reached the screen, and when. Making one takes a few passes over the trace; diagnoses are worked out
/// only when they are asked for.
class Display {
 public:
  explicit Display(Explainer& explainer, const FrameChoice& choice = {});

  Explainer& explainer() const { return explainer_; }
  const Model& model() const { return explainer_.model(); }

  /// In time order; a frame's place is its `id`.
  const std::vector<Frame>& frames() const { return frames_; }
  const std::vector<Surface>& surfaces() const { return surfaces_; }
  /// That of 60 Hz where the trace does not tell.
  std::int64_t refresh_period(Timestamp ts) const;
  /// A process with no name of its own goes by its layer's.
  Value process_name(Upid upid) const;
  /// What the trace cannot tell of the frames that pass, and what to record.
  std::vector<std::string> notes(const Selector& selector) const;

  // These take an element of frames() or surfaces().

  /// The stretches of the threads that were on its way to the buffer.
  Work work_of(const Frame& frame) const;
  /// Empty unless it needs_diagnosis().
  std::optional<Verdict> verdict(const Frame& frame);
  Bound bound_of(const Surface& surface);

 private:
  Explainer& explainer_;
  std::vector<Frame> frames_;
  std::vector<Surface> surfaces_;
  std::vector<StatedRefresh> refresh_;
};

}  // namespace zonetrace::trace
