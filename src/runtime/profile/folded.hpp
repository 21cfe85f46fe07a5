#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/profile/call_tree.hpp"

namespace zonetrace::profiles {

/// Replaces Weight::automatic with what it means for this tree.
Weight chosen_weight(const CallTree& tree, Weight weight);

/// A path's own weight, without its children's. `weight` is not automatic.
std::int64_t weight_of(const Measures& measures, Weight weight);

/// Folded stacks have no escapes, so a name that some reader would take for more is changed.
std::string folded_name(std::string_view name);

std::string folded_text(const CallTree& tree, Weight weight);

}  // namespace zonetrace::profiles
