#pragma once

#include <string_view>
#include <vector>

#include "runtime/cpu/class_rule.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Adds what the trace's events show of its cores, for the class rule, and says what that was; empty for
/// nothing. `facts` has an entry for each of the model's CPUs, whose clusters and clocks are those that were
/// seen.
std::string_view add_facts_from_events(const Model& model, std::vector<cpu::CoreFacts>& facts);

}  // namespace zonetrace::trace
