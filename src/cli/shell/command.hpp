#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace::cli {

enum class Exit {
  done = 0,
  failed = 1,
  wrong_usage = 2,
  threshold_passed = 3,
  command_failed = 4,
  cannot_tell = 5
};

/// One flag or positional argument. CLI11 takes ten seconds to compile, so only program.cpp includes it.
struct Argument {
  /// A bool is a switch, and a vector takes repeats.
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<std::uint64_t>*,
                              std::vector<std::string>*>;

  /// "-o,--output", or "FILE" for a positional one.
  std::string names;
  Target target;
  std::string help;
  /// What --help calls the value, such as "TIME".
  std::string value_name;
  bool required = false;
  /// The only values allowed, in any letter case.
  std::vector<std::string> choices;
  /// Another program's command line: a vector that takes all that follows "--", exactly as typed.
  bool follows_dashes = false;
  /// Runs once all arguments are read, and may refuse them. It gets the words that follow "--".
  std::function<Result<void>(const std::vector<std::string>& other_command)> settle;
};

using Arguments = std::vector<Argument>;

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// An Error is printed and gives status 1, or 2 if it is a bad argument.
  virtual Result<Exit> run() = 0;
};

struct CommandInfo {
  std::string_view name;
  /// Its place in --help.
  int order;
  std::string_view summary;
  /// Command lines, each without the program's name.
  std::vector<std::string_view> examples;
};

struct RegisteredCommand {
  CommandInfo info;
  std::function<std::unique_ptr<Command>()> make;
};

/// The commands that are linked into this program.
std::vector<RegisteredCommand>& registered_commands();

/// A constant of this type adds a command to every program that links its file.
template <class CommandType>
struct Registration {
  template <class... Parameters>
  explicit Registration(CommandInfo info, Parameters... parameters) {
    registered_commands().push_back(
        {std::move(info), [=] { return std::make_unique<CommandType>(parameters...); }});
  }
};

struct Program {
  std::string name;
  std::string summary;
  std::vector<std::string_view> examples;
};

/// Parses the command line, runs the command that it names, and gives the exit status.
int run_program(const Program& program, int argc, char** argv);

}  // namespace zonetrace::cli
