#pragma once

#include "cli/shell/output.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::cli {

/// Runs statements from standard input until it ends: on a terminal with editing and history, else as a
/// script.
Result<Exit> run_sql_prompt(Sql& sql, const Output& output);

}  // namespace zonetrace::cli
