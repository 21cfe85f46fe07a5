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

/// The format has no comments, so a run that lost events says so in a stack that weighs nothing.
inline constexpr std::string_view folded_loss_mark = "(events were lost)";

std::string folded_text(const CallTree& tree, Weight weight, bool has_losses = false);

}  // namespace zonetrace::profiles
