#pragma once

#include <sqlite3.h>

#include "trace/sql/sql_table.hpp"

// SQLite's interface for tables that it does not store.
namespace zonetrace::trace {

/// Makes `table`, which must outlive the connection, known to it. Gives SQLite's status.
int create_virtual_table(sqlite3* connection, SqlTable& table);

/// The unit that a result column inherits from the table column that it is.
Unit unit_of_declared_type(const char* type);

}  // namespace zonetrace::trace
