#include "trace/tables/tables.hpp"

#include <algorithm>

namespace zonetrace::trace {

const std::vector<TableSchema>& model_tables() {
  static const std::vector<TableSchema> all = [] {
    std::vector<TableSchema> tables;
    for (const auto declare : {declare_task_tables, declare_program_tables, declare_system_tables})
      declare(tables);
    return tables;
  }();
  return all;
}

const TableSchema* find_model_table(std::string_view name) {
  const auto found = std::ranges::find(model_tables(), name, &TableSchema::name);
  return found == model_tables().end() ? nullptr : &*found;
}

}  // namespace zonetrace::trace
