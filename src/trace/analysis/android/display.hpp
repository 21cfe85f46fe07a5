#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/android/display/frame_paths.hpp"
#include "trace/analysis/android/display/refresh_rate.hpp"
#include "trace/analysis/android/display/surface.hpp"

namespace zonetrace::trace {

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
  std::int64_t refresh_period(Timestamp ts) const { return refresh_.period(ts); }
  /// A process with no name of its own goes by its layer's.
  Value process_name(Upid upid) const;
  /// What the trace cannot tell of the frames that pass, and what to record.
  std::vector<std::string> notes(const Selector& selector) const;

  // These take an element of frames() or surfaces().

  /// The stretches of the threads that were on its way to the buffer.
  Work work_of(const Frame& frame) const;
  /// Empty unless it needs_diagnosis().
  std::optional<Verdict> verdict(const Frame& frame);
  Bound bound_of(const Surface& surface, Interval range = {0, INT64_MAX});

 private:
  /// Frames that are compared with each other: those of one kind, process and surface.
  using Group = std::tuple<Frame::Kind, Upid, std::uint32_t>;
  /// Those of a group that were on time.
  struct Usual {
    Typical typical;
    std::int64_t length = 0;
    std::int64_t gpu_time = 0;
  };

  static Group group_of(const Frame& frame) { return {frame.kind, frame.upid, frame.surface}; }
  void follow_buffers();
  void put_in_time_order();
  void judge_length(Frame& frame, std::optional<std::int64_t> budget) const;
  const Frame* previous_of(const Frame& frame) const;
  const Usual& usual_for(const Frame& frame);
  /// What kept the compositor's thread busy through most of a frame's drops, if anything did.
  std::optional<Verdict> compositor_stall(const Frame& frame);
  Verdict verdict_on_threads(const Frame& frame, const FramePath& path, std::int64_t allowed);

  Explainer& explainer_;
  std::vector<Frame> frames_;
  std::vector<Surface> surfaces_;
  RefreshRate refresh_;
  FramePaths paths_;
  Diagnostician diagnostician_;
  Utid compositor_thread_ = none;
  std::map<Upid, std::string> borrowed_names_;
  /// Why the names that were asked for match nothing.
  std::vector<std::string> unmatched_;
  std::map<Group, std::vector<const Frame*>> on_time_;
  std::map<Group, Usual> usual_;
};

/// As frames_table() and surfaces_table(), for one that has a Display already.
Table frames_table(Display& display, const Filter& filter);
Table surfaces_table(Display& display, const Filter& filter);

}  // namespace zonetrace::trace
