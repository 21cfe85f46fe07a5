#pragma once

#include "cli/shell/output.hpp"
#include "trace/sql/database.hpp"

namespace zonetrace::cli {

/// Runs `sql`, or else statements from standard input until it ends: on a terminal with editing and history,
/// else as a script. Throws trace::Failure and Error.
void run_sql(trace::Database& database, const std::optional<std::string>& sql, const Output& output);

}  // namespace zonetrace::cli
