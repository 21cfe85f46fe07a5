#pragma once

#include <span>
#include <vector>

#include "trace/analysis/android/input/input_events.hpp"
#include "trace/analysis/android/roles.hpp"
#include "trace/analysis/android/startups.hpp"

namespace zonetrace::trace {

/// The programs that the user had in front of them at some time in the trace, the chief one first. In a
/// recording of a command they are its processes. Empty if the trace does not tell.
std::vector<Upid> find_foreground(const Display& display, const Roles& roles, std::span<const Startup> starts,
                                  std::span<const InputEvent> inputs);

}  // namespace zonetrace::trace
