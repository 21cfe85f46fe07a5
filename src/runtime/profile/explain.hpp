#pragma once

#include <string>
#include <vector>

#include "runtime/profile/data.hpp"

// The parts of Profile::explain(). `tree` is the merged tree of the profile.
namespace zonetrace::profiles {

/// Where the time lives, what stutters, and why the zones that opted in were slow.
std::vector<std::string> findings(const Data& data, const CallTree& tree);

/// How far to trust the figures: samples, overflow, misuse and the clock.
std::vector<std::string> doubts(const Run& run, const CallTree& tree);

/// "71% asleep, 25% on the CPU, 4% waiting for a CPU".
std::string shares_text(const Causes& causes);

/// "71%", and never "0%" or "100%" for what is neither.
std::string percent_text(std::int64_t part, std::int64_t whole);

/// An indented table of the paths.
std::string tree_text(const CallTree& tree);

}  // namespace zonetrace::profiles
