#pragma once

#include <map>

#include "runtime/cpu/class_rule.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// What a recording states about its CPUs, by their numbers.
using StatedCpuFacts = std::map<int, cpu::CoreFacts>;

/// Gives the model's CPUs their classes, clusters and clock limits. Those that are stated come before those
/// that its events show.
void apply_cpu_facts(Model& model, const StatedCpuFacts& stated);

}  // namespace zonetrace::trace
