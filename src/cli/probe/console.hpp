#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace zonetrace::cli::probe {

/// The command line in UTF-8. On Windows, `argv` has lost the letters that the code page lacks.
std::vector<std::string> utf8_arguments(int argc, char** argv);

/// Lines, or 0 if stdout is no terminal.
std::size_t terminal_height();

/// From now on, Ctrl-C and a polite kill set the flag below, so that the output can be finished.
void catch_stop_requests();
bool stop_requested();

}  // namespace zonetrace::cli::probe
