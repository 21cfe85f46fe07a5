#pragma once

#include "trace/analysis/android/display/refresh_rate.hpp"

namespace zonetrace::trace {

/// The slices that pass --name, as frames with their budgets.
std::vector<Frame> named_frames(Selector& selector, const RefreshRate& refresh);
/// The zones called `frame` of the processes that have none of `others`, likewise.
std::vector<Frame> own_frames(const Model& model, const RefreshRate& refresh,
                              const std::vector<Frame>& others);

}  // namespace zonetrace::trace
