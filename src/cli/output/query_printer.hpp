#pragma once

#include "cli/shell/output.hpp"
#include "trace/sql/database.hpp"

namespace zonetrace::cli {

/// Prints the rows while the query runs, and stops it at --limit. `is_last`: the connection is closed next.
Result<Exit> print_query(trace::Database& database, std::string_view sql, const Output& output, bool is_last);

}  // namespace zonetrace::cli
