#pragma once

#include <sqlite3.h>

#include "trace/sql/sql_table.hpp"

// SQLite's interface for tables that it does not store.
namespace zonetrace::trace {

/// Makes `table`, which must outlive the connection, known to it. Gives SQLite's status.
int create_virtual_table(sqlite3* connection, SqlTable& table);

/// As it stands in `create table`.
std::string_view declared_type(ColumnType type, Unit unit = Unit::none);
/// With the type and unit of the table's column that it shows, if it shows one.
Column result_column(sqlite3_stmt* statement, int index);

}  // namespace zonetrace::trace
