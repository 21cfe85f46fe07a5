#pragma once

#include <cstddef>
#include <cstdio>

namespace zonetrace::cli {

/// Called once, before any output.
void prepare_terminal();

bool is_terminal(std::FILE* stream);

/// Columns, or 0 if `stream` is no terminal.
std::size_t terminal_width(std::FILE* stream);

}  // namespace zonetrace::cli
