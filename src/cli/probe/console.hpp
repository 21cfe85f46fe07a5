#pragma once

#include <cstddef>

namespace zonetrace::cli::probe {

/// Lines, or 0 if stdout is no terminal.
std::size_t terminal_height();

/// From now on, Ctrl-C and a polite kill set the flag below, so that the output can be finished.
void catch_stop_requests();
bool stop_requested();

}  // namespace zonetrace::cli::probe
