#pragma once

#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

/// Every table that the model holds, those that are not shown too.
const std::vector<TableSchema>& model_tables();
/// Null if there is none.
const TableSchema* find_model_table(std::string_view name);

// The declarations, in a file for each subject.
void declare_task_tables(std::vector<TableSchema>& tables);
void declare_program_tables(std::vector<TableSchema>& tables);
void declare_system_tables(std::vector<TableSchema>& tables);

}  // namespace zonetrace::trace
