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

std::vector<Command>& registered_commands() {
  static std::vector<Command> commands;
  return commands;
}

std::string examples_text(const Program& program, const std::vector<std::string_view>& examples) {
  std::string text = "Examples:";
  for (const std::string_view example : examples)
    text.append("\n  ").append(program.name).append(" ").append(example);
  return text;
}

struct OptionMaker {
  CLI::App& app;
  const std::string &names, &help;

  CLI::Option* operator()(bool* target) const { return app.add_flag(names, *target, help); }

  template <class Text>
  CLI::Option* operator()(Text* target) const {
    return app.add_option_function<std::string>(
        names, [target](const std::string& value) { *target = value; }, help);
  }

  // CLI11 would read "010" as octal and wrap "-1" around.
  CLI::Option* operator()(std::optional<std::uint64_t>* target) const {
    const auto convert = [target, names = names](const std::string& value) {
      std::uint64_t number = 0;
      const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
      if (error != std::errc() || end != value.data() + value.size()) {
        throw CLI::ValidationError(names, "'" + value + "' is not a whole number");
      }
      *target = number;
    };
    return app.add_option_function<std::string>(names, convert, help);
  }

  // Each use of a flag takes one value: a file may follow it, and "[a,b]" is a name, not a list.
  CLI::Option* operator()(std::vector<std::string>* target) const {
    const auto keep = [target](const CLI::results_t& values) {
      *target = values;
      return true;
    };
    CLI::Option* option = app.add_option(names, CLI::callback_t(keep), help);
    if (option->get_positional()) return option->expected(1, -1)->allow_extra_args();
    return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
};

int status_of(const Result<Exit>& outcome) {
  if (outcome) return static_cast<int>(*outcome);
  print_message("error", outcome.error().message);
  return static_cast<int>(outcome.error().kind == ErrorKind::bad_argument ? Exit::wrong_usage : Exit::failed);
}

void parse_words(CLI::App& app, const std::vector<std::string>& words) {
  app.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back
}

/// `words` follow the program's name.
Result<Exit> parse_and_run(const Program& program, const std::vector<std::string>& words) {
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " ZONETRACE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  std::vector<Command>& commands = registered_commands();
  std::ranges::sort(commands, {}, &Command::order);
  for (const Command& command : commands)
    app.add_subcommand(command.name, command.summary)
        ->group("Commands")
        ->footer(examples_text(program, command.examples));
  app.footer(examples_text(program, program.examples));

  try {
    for (const std::string& word : words) {
      const auto command = std::ranges::find(commands, word, &Command::name);
      if (command == commands.end()) continue;
      Arguments arguments(*app.get_subcommand(word), words);
      return command->run(arguments);
    }
    parse_words(app, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (chosen.empty())
      return misuse("'" + words[0] + "' is not a command; see '" + program.name + " --help'");
    return misuse(error.what() + ("; see '" + program.name) + " " + chosen.front()->get_name() + " --help'");
  }
  std::cerr << app.help();
  return Exit::wrong_usage;
}

}  // namespace

void Arguments::add(const std::string& names, Target target, const std::string& help,
                    const std::string& value_name, const std::vector<std::string>& choices) {
  CLI::Option* option = std::visit(OptionMaker{parser_, names, help}, target);
  // A value name such as "FILE..." asks for all the words up to the next flag. CLI11 adds the dots itself.
  if (value_name.ends_with("...")) option->expected(1, -1)->allow_extra_args();
  option->type_name(value_name.substr(0, value_name.find("...")));
  if (!choices.empty()) option->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void Arguments::add_required(const std::string& names, Target target, const std::string& help,
                             const std::string& value_name) {
  add(names, target, help, value_name);
  parser_.get_options().back()->required();
}

void Arguments::add_other_command(std::vector<std::string>* words, const std::string& help) {
  other_command_ = words;
  add("COMMAND", words, help);
}

void Arguments::parse(Output& output) {
  // CLI11 never sees the other program's words: it would split one like "[1,2]".
  const auto dashes = other_command_ != nullptr
                          ? std::find(std::ranges::find(words_, parser_.get_name()), words_.end(), "--")
                          : words_.end();
  parse_words(*parser_.get_parent(), {words_.begin(), dashes});
  if (other_command_ != nullptr && !other_command_->empty())
    throw CLI::ValidationError("put -- before the command '" + other_command_->front() + "'");
  if (dashes == words_.end()) return output.settle({});
  other_command_->assign(dashes + 1, words_.end());
  if (other_command_->empty()) throw CLI::ValidationError("no command follows --");
  output.settle(*other_command_);
}

Registration::Registration(Command command) { registered_commands().push_back(std::move(command)); }

int run_program(const Program& program, int argc, char** argv) try {
  prepare_terminal();
  std::vector<std::string> words = utf8_arguments(argc, argv);
  if (!words.empty()) words.erase(words.begin());
  return status_of(parse_and_run(program, words));
} catch (const Error& error) {
  return status_of(error);
} catch (const std::bad_alloc&) {
  return status_of(Error{"out of memory"});
} catch (const std::system_error& error) {
  // As when no thread can be started.
  return status_of(Error{error.what()});
}

}  // namespace zonetrace::cli
