#pragma once

#include <string>
#include <string_view>

#include "runtime/profile/call_tree.hpp"

namespace zonetrace::profiles {

/// Weights are whole numbers. This is `coarsest`, which is milliseconds or microseconds, or else the first
/// finer unit in which rounding leaves the paths their shares.
Weight unit_that_keeps_shares(const CallTree& tree, Weight coarsest);

/// Folded stacks have no escapes, so a name that some reader would take for more is changed.
std::string folded_name(std::string_view name);

std::string folded_text(const CallTree& tree, Weight weight);

}  // namespace zonetrace::profiles
