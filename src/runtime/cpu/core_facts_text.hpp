#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/class_rule.hpp"

// CPU facts as comments in a text trace: "# zonetrace cpu: cpu=0 capacity=160 max_khz=1803000".
namespace zonetrace::cpu {

/// One whole line.
std::string format_core_facts(const CoreFacts& facts);

/// What follows the label, if `line` is such a comment.
std::optional<std::string_view> core_facts_fields(std::string_view line);

/// Empty without a CPU's number, or with a value out of range. Unknown keys are left for later versions.
std::optional<CoreFacts> parse_core_facts(std::string_view fields);

}  // namespace zonetrace::cpu
