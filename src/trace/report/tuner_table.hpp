#pragma once

#include <string>
#include <vector>

#include "runtime/tuner/state.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// What tuners have saved in this file; "-" is standard input.
Result<std::vector<tuning::State>> read_tuners(const std::string& path);

/// A row for each option that has run in each context.
Table tuner_table(const std::vector<tuning::State>& states);

}  // namespace zonetrace::trace
