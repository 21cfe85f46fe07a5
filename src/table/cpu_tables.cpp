#include "table/cpu_tables.hpp"

#include <algorithm>

#include "runtime/cpu/words.hpp"

namespace zonetrace::table {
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

Table cpu_table(const cpu::Info& info, const cpu::Limits& limits) {
  using enum ColumnType;
  TableBuilder rows({{"cpu", {}, integer},
                     {"online", {}, integer},
                     {"core", {}, integer},
                     {"package", {}, integer},
                     {"cluster", {}, integer},
                     {"class", {}, text},
                     {"class_reason", {}, text},
                     {"vendor", {}, text},
                     {"microarchitecture", {}, text},
                     {"min_khz", {}, integer},
                     {"max_khz", {}, integer},
                     {"capacity", {}, integer},
                     {"base_khz", {}, integer},
                     {"bogomips", {}, real},
                     {"midr", {}, text},
                     {"allowed", {}, integer},
                     {"chip", {}, text}});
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
  using enum ColumnType;
  TableBuilder rows(std::vector<Column>{{"name", {}, text}, {"meaning", {}, text}});
  for (const cpu::Feature& feature : info.features)
    rows.add_row({feature.name, text_or_null(feature.meaning)});
  return with_gaps(std::move(rows).finish(), info, "features");
}

Table cache_table(const cpu::Info& info) {
  using enum ColumnType;
  TableBuilder rows({{"level", {}, integer},
                     {"type", {}, text},
                     {"bytes", {}, integer},
                     {"line_bytes", {}, integer},
                     {"ways", {}, integer},
                     {"cpus", {}, text}});
  for (const cpu::Cache& c : info.caches) {
    rows.add_row({c.level, to_string(c.type), c.bytes, c.line_bytes, c.ways, cpu::format_cpu_list(c.cpus)});
  }
  return with_gaps(std::move(rows).finish(), info, "caches");
}

}  // namespace zonetrace::table
