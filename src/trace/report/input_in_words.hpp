#pragma once

#include <string>
#include <vector>

#include "trace/analysis/android/input/input_events.hpp"

namespace zonetrace::report {

/// How long one or more events took to reach the screen, and where the worst lost its time.
std::string input_in_words(const std::vector<trace::InputEvent>& all);

}  // namespace zonetrace::report
