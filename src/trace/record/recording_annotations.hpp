#pragma once

#include <string>
#include <string_view>

#include "runtime/cpu/source/source.hpp"
#include "trace/record/record.hpp"

namespace zonetrace::record {

/// A comment that becomes a row of `metadata`; none if `value` is empty.
std::string fact_annotation(std::string_view name, std::string_view value);
/// The program, and only on request its arguments.
std::string command_annotation(const Request& request);
/// The comments that give the `cpu` table its classes.
std::string cpu_annotations(cpu::Source& machine);

}  // namespace zonetrace::record
