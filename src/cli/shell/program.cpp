#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <iostream>
#include <new>
#include <system_error>

#include "cli/shell/command.hpp"
#include "cli/shell/output.hpp"
#include "cli/shell/terminal.hpp"

namespace zonetrace::cli {
namespace {

std::string examples_text(const Program& program, const std::vector<std::string_view>& examples) {
  std::string text = "Examples:";
  for (const std::string_view example : examples)
    text.append("\n  ").append(program.name).append(" ").append(example);
  return text;
}

struct OptionMaker {
  CLI::App& app;
  const Argument& argument;

  CLI::Option* operator()(bool* target) const { return app.add_flag(argument.names, *target, argument.help); }

  template <class Text>
  CLI::Option* operator()(Text* target) const {
    return app.add_option_function<std::string>(
        argument.names, [target](const std::string& value) { *target = value; }, argument.help);
  }

  // CLI11 would read "010" as octal and wrap "-1" around.
  CLI::Option* operator()(std::optional<std::uint64_t>* target) const {
    const auto convert = [target, names = argument.names](const std::string& value) {
      std::uint64_t number = 0;
      const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
      if (error != std::errc() || end != value.data() + value.size()) {
        throw CLI::ValidationError(names, "'" + value + "' is not a whole number");
      }
      *target = number;
    };
    return app.add_option_function<std::string>(argument.names, convert, argument.help);
  }

  // Each use of a flag takes one value: a file may follow it, and "[a,b]" is a name, not a list.
  // A value name such as "FILE..." asks for all the words up to the next flag.
  CLI::Option* operator()(std::vector<std::string>* target) const {
    const auto keep = [target](const CLI::results_t& values) {
      *target = values;
      return true;
    };
    CLI::Option* option = app.add_option(argument.names, CLI::callback_t(keep), argument.help);
    if (option->get_positional()) return option->expected(1, -1)->allow_extra_args();
    if (argument.value_name.ends_with("...")) option->expected(1, -1)->allow_extra_args();
    return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
};

void add_argument(CLI::App& app, const Argument& argument) {
  CLI::Option* option = std::visit(OptionMaker{app, argument}, argument.target);
  // CLI11 adds the dots of a list itself.
  option->type_name(argument.value_name.substr(0, argument.value_name.find("...")))
      ->required(argument.required);
  if (!argument.choices.empty()) option->transform(CLI::IsMember(argument.choices, CLI::ignore_case));
}

int status_of(const Result<Exit>& outcome) {
  if (outcome) return static_cast<int>(*outcome);
  print_message("error", outcome.error().message);
  return static_cast<int>(outcome.error().kind == ErrorKind::bad_argument ? Exit::wrong_usage : Exit::failed);
}

int wrong_usage(const std::string& problem, const std::string& command_line) {
  return status_of(Error{problem + "; see '" + command_line + " --help'", ErrorKind::bad_argument});
}

struct Subcommand {
  CLI::App* parser;
  std::unique_ptr<Command> command;
  Arguments arguments;

  Result<Exit> run(const std::vector<std::string>& other_command) const {
    for (const Argument& argument : arguments) {
      if (!argument.settle) continue;
      if (auto settled = argument.settle(other_command); !settled) return settled.error();
    }
    return command->run();
  }
};

int parse_and_run(const Program& program, int argc, char** argv) {
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " ZONETRACE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  auto& known = registered_commands();
  std::sort(known.begin(), known.end(),
            [](const auto& a, const auto& b) { return a.info.order < b.info.order; });
  std::vector<Subcommand> commands;
  std::vector<std::string>* other_command = nullptr;
  for (const RegisteredCommand& entry : known) {
    CLI::App* parser = app.add_subcommand(std::string(entry.info.name), std::string(entry.info.summary));
    parser->group("Commands")->footer(examples_text(program, entry.info.examples));
    Subcommand& added = commands.emplace_back(Subcommand{parser, entry.make(), {}});
    added.command->declare(added.arguments);
    for (const Argument& argument : added.arguments) {
      add_argument(*parser, argument);
      if (argument.follows_dashes && argc > 1 && entry.info.name == argv[1])
        other_command = std::get<std::vector<std::string>*>(argument.target);
    }
  }
  app.footer(examples_text(program, program.examples));

  try {
    // CLI11 never sees the other program's words: it would split one like "[1,2]".
    char** const end = argv + argc;
    char** const dashes = other_command != nullptr ? std::find(argv, end, std::string_view("--")) : end;
    app.parse(static_cast<int>(dashes - argv), argv);
    if (other_command != nullptr) {
      if (!other_command->empty())
        throw CLI::ValidationError("put -- before the command '" + other_command->front() + "'");
      if (dashes + 1 == end) throw CLI::ValidationError("no command follows --");
      if (dashes != end) other_command->assign(dashes + 1, end);
    }
    for (const Subcommand& each : commands) {
      if (each.parser->parsed()) return status_of(each.run({dashes == end ? end : dashes + 1, end}));
    }
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (!chosen.empty()) return wrong_usage(error.what(), program.name + " " + chosen.front()->get_name());
    return wrong_usage("'" + std::string(argv[1]) + "' is not a command", program.name);
  }
  std::cerr << app.help();
  return static_cast<int>(Exit::wrong_usage);
}

}  // namespace

std::vector<RegisteredCommand>& registered_commands() {
  static std::vector<RegisteredCommand> commands;
  return commands;
}

int run_program(const Program& program, int argc, char** argv) try {
  prepare_terminal();
  return parse_and_run(program, argc, argv);
} catch (const std::bad_alloc&) {
  return status_of(Error{"out of memory"});
} catch (const std::system_error& error) {
  // As when no thread can be started.
  return status_of(Error{error.what()});
}

}  // namespace zonetrace::cli
