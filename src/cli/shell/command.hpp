#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/shell/output.hpp"

namespace zonetrace::cli {

struct Command {
  std::string name;
  /// Its place in --help.
  int order;
  /// An Error, returned or thrown, is printed and gives status 1, or 2 if it is a bad argument.
  std::function<Result<Exit>(Arguments&)> run;
  std::string summary;
  /// Command lines, each without the program's name.
  std::vector<std::string_view> examples;
};

/// A constant of this type adds a command to every program that links its file.
struct Registration {
  explicit Registration(Command command);
};

struct Program {
  std::string name;
  std::string summary;
  std::vector<std::string_view> examples;
};

/// Runs the command that the command line names, and gives the exit status.
int run_program(const Program& program, int argc, char** argv);

}  // namespace zonetrace::cli
