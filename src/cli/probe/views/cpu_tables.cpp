#include <algorithm>

#include "cli/probe/views/cpu_views.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cli::probe {
namespace {

/// `subject` is the one fact that the table is about, or empty for the table of CPUs.
Table with_gaps(Table table, const cpu::Info& info, std::string_view subject) {
  for (const cpu::Gap& gap : info.gaps) {
    const bool about_cpus = gap.fact != "features" && gap.fact != "caches";
    if (subject.empty() ? about_cpus : gap.fact == subject) table.add_note(gap.fact + ": " + gap.reason);
  }
  return table;
}

}  // namespace

Table without_empty_columns(const Table& table, std::string_view kept) {
  std::vector<std::string> filled;
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    std::size_t row = 0;
    while (row < table.row_count() && table.at(row, column).is_null()) ++row;
    const std::string& name = table.columns()[column].name;
    if (row < table.row_count() || name == kept) filled.push_back(name);
  }
  return *table.with_columns(filled);
}

Table cpu_table(const cpu::Info& info, const cpu::Limits& limits) {
  TableBuilder rows({{"cpu"},
                     {"online"},
                     {"core"},
                     {"package"},
                     {"cluster"},
                     {"class"},
                     {"class_reason"},
                     {"vendor"},
                     {"microarchitecture"},
                     {"min_khz"},
                     {"max_khz"},
                     {"capacity"},
                     {"base_khz"},
                     {"bogomips"},
                     {"midr"},
                     {"allowed"},
                     {"chip"}});
  for (const cpu::Cpu& c : info.cpus) {
    std::optional<bool> allowed;
    if (limits.allowed) allowed = std::binary_search(limits.allowed->begin(), limits.allowed->end(), c.id);
    rows.add_row({c.id, c.online, c.core, c.package, c.cluster, class_value(c.core_class), c.class_reason,
                  text_or_null(c.vendor), text_or_null(c.microarchitecture), c.min_khz, c.max_khz, c.capacity,
                  c.base_khz, c.bogomips, c.midr ? Value(cpu::format_hex(*c.midr, 8)) : Value(), allowed,
                  text_or_null(info.chip)});
  }
  return with_gaps(std::move(rows).finish(), info, "");
}

Table feature_table(const cpu::Info& info) {
  TableBuilder rows(std::vector<Column>{{"name"}, {"meaning"}});
  for (const cpu::Feature& feature : info.features)
    rows.add_row({feature.name, text_or_null(feature.meaning)});
  return with_gaps(std::move(rows).finish(), info, "features");
}

Table cache_table(const cpu::Info& info) {
  TableBuilder rows({{"level"}, {"type"}, {"bytes"}, {"line_bytes"}, {"ways"}, {"cpus"}});
  for (const cpu::Cache& c : info.caches) {
    rows.add_row({c.level, to_string(c.type), c.bytes, c.line_bytes, c.ways, cpu::format_cpu_list(c.cpus)});
  }
  return with_gaps(std::move(rows).finish(), info, "caches");
}

}  // namespace zonetrace::cli::probe
