#pragma once

#include <sqlite3.h>

#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// The columns that a statement gives. `sum(dur) as total` is a duration, as `dur` is.
std::vector<Column> result_columns(sqlite3_stmt* statement);

}  // namespace zonetrace::trace
