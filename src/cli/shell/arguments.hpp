#pragma once

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/shell/outcome.hpp"
#include "runtime/text/quantities.hpp"
#include "runtime/text/words.hpp"

// It takes ten seconds to compile, so only program.cpp includes it.
namespace CLI {
class App;
}

namespace zonetrace::cli {

struct Output;

/// A command adds its flags and positional arguments, and then calls parse().
class Arguments {
 public:
  /// A bool is a switch, and a vector takes repeats.
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<std::uint64_t>*,
                              std::vector<std::string>*>;

  Arguments(CLI::App& parser, std::vector<std::string> words) : parser_(parser), words_(std::move(words)) {}

  /// `names` is like "-o,--output", or "FILE" for a positional one. --help calls the value `value_name`.
  /// `choices` are the only values allowed, in any letter case.
  void add(const std::string& names, Target target, const std::string& help,
           const std::string& value_name = "", const std::vector<std::string>& choices = {});
  void add_required(const std::string& names, Target target, const std::string& help,
                    const std::string& value_name = "");
  /// Another program's command line: all that follows "--", exactly as typed.
  void add_other_command(std::vector<std::string>* words, const std::string& help);
  /// Fills the targets and settles `output`. On wrong usage or --help, it throws.
  void parse(Output& output);

 private:
  CLI::App& parser_;
  std::vector<std::string> words_;
  std::vector<std::string>* other_command_ = nullptr;
};

/// Reads "10%" or "2.5", as given to `flag`.
inline double parse_percentage(const std::string& flag, const std::string& typed) {
  char* end = nullptr;
  const double number = std::strtod(typed.c_str(), &end);
  const std::string_view rest = text::trim(end);
  if (end != typed.c_str() && std::isfinite(number) && number >= 0 && (rest.empty() || rest == "%"))
    return number;
  throw misuse(flag + " '" + typed + "' is not a percentage, such as 10% or 2.5%");
}

inline std::chrono::nanoseconds parse_interval(const std::string& flag, const std::string& typed) {
  const std::chrono::nanoseconds time(text::parse_duration(typed).value_or(0));
  if (time >= std::chrono::milliseconds(1) && time <= std::chrono::hours(24)) return time;
  throw misuse(flag + " takes a time from 1ms to a day, such as 250ms or 2s, not '" + typed + "'");
}

}  // namespace zonetrace::cli
