#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace zonetrace::cli {

/// Called once, before any output.
void prepare_terminal();

bool is_terminal(std::FILE* stream);

struct TerminalSize {
  std::size_t columns = 0, lines = 0;
};

/// Zeros if `stream` is no terminal.
TerminalSize terminal_size(std::FILE* stream);

/// The command line in UTF-8. On Windows, `argv` has lost the letters that the code page lacks.
std::vector<std::string> utf8_arguments(int argc, char** argv);

/// From now on, Ctrl-C and a polite kill set the flag below, so that the output can be finished.
void catch_stop_requests();
bool stop_requested();

}  // namespace zonetrace::cli
