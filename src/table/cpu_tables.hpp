#pragma once

#include "zonetrace/cpu.hpp"
#include "zonetrace/table.hpp"

// For the probe and the trace library alike.
namespace zonetrace::table {

/// Each table's notes say why cells of it are NULL.
Table cpu_table(const cpu::Info& info, const cpu::Limits& limits);
Table feature_table(const cpu::Info& info);
Table cache_table(const cpu::Info& info);

inline Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value(text); }

inline Value class_value(std::optional<cpu::CoreClass> core_class) {
  return core_class ? Value(to_string(*core_class)) : Value();
}

}  // namespace zonetrace::table
