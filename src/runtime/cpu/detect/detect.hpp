#pragma once

#include <vector>

#include "runtime/cpu/class_rule.hpp"
#include "runtime/cpu/source/source.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

struct Detection {
  Info info;
  /// What the class rule was given, for a trace to carry.
  std::vector<CoreFacts> facts;
};

/// Finds no CPUs if the source is not a machine's root.
Detection detect_from(Source& source);

/// Fails if it finds no CPUs. `name` is what the user called the source.
Result<Detection> detect_saved(Source& source, const std::string& name);

}  // namespace zonetrace::cpu
