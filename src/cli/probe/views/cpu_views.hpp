#pragma once

#include <string>
#include <string_view>

#include "table/cpu_tables.hpp"

namespace zonetrace::cli::probe {

using table::class_value;
using table::text_or_null;

/// The whole machine at a glance, for people.
std::string cpu_page(const cpu::Info& info, const cpu::Limits& limits, const WriteOptions& options);

inline std::string emphasised(const std::string& text, bool colour) {
  return colour ? "\x1b[1m" + text + "\x1b[0m" : text;
}

inline std::string with_remedy(std::string_view reason, std::string_view remedy) {
  return std::string(reason).append(remedy.empty() ? "" : "; remedy: ").append(remedy);
}

/// Facts that were lost for one reason share a gap.
void add_gap(std::vector<cpu::Gap>& gaps, const cpu::Gap& gap);

/// The columns in which any row has a value, and the one named `kept`.
Table without_empty_columns(const Table& table, std::string_view kept = {});

}  // namespace zonetrace::cli::probe
