#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "zonetrace/cpu.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::cli::probe {

/// Each table's notes say why cells of it are NULL.
Table cpu_table(const cpu::Info& info, const cpu::Limits& limits);
Table feature_table(const cpu::Info& info);
Table cache_table(const cpu::Info& info);

/// The whole machine at a glance, for people.
std::string cpu_page(const cpu::Info& info, const cpu::Limits& limits, const WriteOptions& options);

inline Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value(text); }

inline Value class_value(std::optional<cpu::CoreClass> core_class) {
  return core_class ? Value(to_string(*core_class)) : Value();
}

inline std::string emphasised(const std::string& text, bool colour) {
  return colour ? "\x1b[1m" + text + "\x1b[0m" : text;
}

/// The columns in which any row has a value, and the one named `kept`.
Table without_empty_columns(const Table& table, std::string_view kept = {});

/// "48 KiB", "1.25 MiB".
std::string format_bytes(std::int64_t bytes);

}  // namespace zonetrace::cli::probe
