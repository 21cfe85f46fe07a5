#pragma once

#include "cli/shell/output.hpp"
#include "trace/sql/database.hpp"

namespace zonetrace::cli {

/// Runs statements from standard input until it ends: on a terminal with editing and history, else as a
/// script. Throws trace::Failure.
Result<Exit> run_sql_prompt(trace::Database& database, const Output& output);

}  // namespace zonetrace::cli
