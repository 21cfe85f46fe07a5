#pragma once

#include <span>
#include <string>
#include <vector>

#include "zonetrace/table.hpp"

// Tables out of other tables.
namespace zonetrace {

/// The names of the columns, where a name that a join repeats becomes "name:2".
std::vector<std::string> unique_names(const Table& table);

/// The columns at these places, which must exist, whatever their names.
Table columns_at(const Table& table, const std::vector<std::size_t>& places);

/// The same rows and notes, behind a column that holds `label` throughout.
Table labelled(const Table& table, std::string column, std::string label);

/// A copy of all their rows, which keeps nothing else alive. Columns meet by name, and are NULL where a table
/// lacks them. Notes are left out. Fails as Table::status() does.
Result<Table> stacked(std::span<const Table> tables);

}  // namespace zonetrace
