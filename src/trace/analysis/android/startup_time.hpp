#pragma once

#include <vector>

#include "trace/analysis/android/startup_markers.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/calls/binder_calls.hpp"

namespace zonetrace::trace {

/// A stretch of a start, and whose it is.
struct StartupStretch {
  enum class Use : std::uint8_t {
    /// The app's, for the diagnoses to judge.
    work,
    /// The main thread is in the binder call `slice`.
    binder,
    /// It runs inside the marker `slice`.
    marked,
    // In the rest, it is idle or not yet there.
    launch,
    system,
    between_frames,
  };
  Use use;
  Interval span;
  /// The main thread, or the render thread where that draws while the main thread is idle.
  Utid utid;
  RowId slice = none;
};

/// In time order; they cover the start, which has a main thread and its phases.
std::vector<StartupStretch> divide_startup(Explainer& explainer, const BinderCalls& calls,
                                           const StartupMarkers& markers, const Startup& startup);

}  // namespace zonetrace::trace
