#pragma once

#include <string>
#include <vector>

#include "runtime/profile/data.hpp"

namespace zonetrace::profiles {

/// Where the time lives, what stutters and why, the doubts, and the tree of paths.
std::string explain(const Data& data);

/// How far to trust the figures: samples, overflow, misuse and the clock. `tree` is the merged one.
std::vector<std::string> doubts(const Run& run, const CallTree& tree);

/// "71% asleep, 25% on the CPU, 4% waiting for a CPU".
std::string shares_text(const Causes& causes);

}  // namespace zonetrace::profiles
