#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/class_rule.hpp"

// CPU facts as comments in a text trace: "# zonetrace cpu: cpu=0 capacity=160 max_khz=1803000".
namespace zonetrace::cpu {

constexpr std::string_view core_facts_label = "zonetrace cpu:";

/// One whole line.
std::string format_core_facts(const CoreFacts& facts);

/// Reads what follows the label. Keys that it does not know are left for later versions.
Result<CoreFacts> parse_core_facts(std::string_view fields);

}  // namespace zonetrace::cpu
