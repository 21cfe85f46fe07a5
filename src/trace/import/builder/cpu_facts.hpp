#pragma once

#include <map>

#include "runtime/cpu/class_rule.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// What a recording states about its CPUs, by their numbers.
using StatedCpuFacts = std::map<int, cpu::CoreFacts>;

/// Gives the model's CPUs their classes, and puts stated clusters and clock limits before inferred ones.
void apply_cpu_facts(Model& model, const StatedCpuFacts& stated);

}  // namespace zonetrace::trace
