#include "cli/shell/output.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "cli/shell/terminal.hpp"
#include "runtime/files/atomic_file.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/text/escape.hpp"

namespace zonetrace::cli {
namespace {

bool names_stdout(const std::optional<std::string>& path) {
  return !path || *path == "-" || *path == "/dev/stdout";
}

/// A reader that has seen enough, such as `head`, is no failure: it must not fail a `pipefail` script.
Result<void> write_to_stdout(const std::function<Result<void>(const TextSink&)>& produce) {
  bool reader_left = false;
  const Result<void> written = produce([&](std::string_view piece) -> Result<void> {
    if (std::fwrite(piece.data(), 1, piece.size(), stdout) == piece.size() && std::fflush(stdout) == 0)
      return {};
    reader_left = errno == EPIPE;
    return Error{std::string("cannot write the output: ") + std::strerror(errno)};
  });
  return reader_left ? Result<void>() : written;
}

std::vector<std::string> split_names(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream in(list);
  for (std::string name; std::getline(in >> std::ws, name, ',');) names.push_back(name);
  return names;
}

}  // namespace

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* term = std::getenv("TERM");
  return is_terminal(stream) && (no_colour == nullptr || *no_colour == '\0') &&
         (term == nullptr || std::string_view(term) != "dumb");
}

void print_message(std::string_view label, std::string_view message) {
  std::string line = std::string(label) + ":";
  if (wants_colour(stderr)) line = (label == "error" ? "\x1b[1;31m" : "\x1b[1;33m") + line + "\x1b[0m";
  line += ' ';
  text::append_printable(line, message);
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

void Output::declare(Arguments& arguments, const std::vector<std::string>& more_formats) {
  std::vector<std::string> formats = {"table", "csv", "json", "jsonl"};
  formats.insert(formats.end(), more_formats.begin(), more_formats.end());
  arguments.push_back({"--format", &format, "The form of the output (default: table)", "F", false, formats});
  arguments.push_back({"-o,--output", &path, "Write to this file, whole or not at all", "FILE"});
  arguments.push_back({"--wide", &wide, "Show every column of a table, and cut no text"});
}

void Output::declare_row_flags(Arguments& arguments) {
  arguments.push_back({"--columns", &columns, "Only these columns, such as ts,name", "LIST"});
  arguments.push_back({"--limit", &limit, "Only the first N rows", "N"});
}

WriteOptions Output::write_options() const {
  if (format == "csv") return {Format::csv};
  if (format == "json") return {Format::json};
  if (format == "jsonl") return {Format::jsonl};
  if (!names_stdout(path)) return {Format::table};
  return {Format::table, wide ? 0 : terminal_width(stdout), wants_colour(stdout)};
}

Result<void> Output::spare(const std::string& input) const {
  std::error_code ignored;
  if (names_stdout(path) ||
      !std::filesystem::equivalent(files::utf8_path(*path), files::utf8_path(input), ignored))
    return {};
  return Error{"-o " + *path + " would overwrite the input; choose another name", ErrorKind::bad_argument};
}

Result<Exit> Output::write(const std::function<Result<void>(const TextSink&)>& produce) const {
  const Result<void> written = names_stdout(path) ? write_to_stdout(produce)
                                                  : files::write_in_pieces(files::utf8_path(*path), produce);
  if (!written) return written.error();
  return Exit::done;
}

Result<Table> Output::chosen_part(const Table& table, const std::vector<std::string>& for_people) const {
  std::vector<std::string> chosen = split_names(columns.value_or(""));
  if (chosen.empty() && write_options().format == Format::table && !wide) chosen = for_people;
  const Result<Table> narrowed = chosen.empty() ? table : table.with_columns(chosen);
  if (!narrowed) return narrowed.error();
  return narrowed->head(limit.value_or(table.row_count()));
}

Result<Exit> Output::print(const Table& table, const std::vector<std::string>& for_people) const {
  const Result<Table> shown = chosen_part(table, for_people);
  if (!shown) return shown.error();
  auto outcome = write([&](const TextSink& sink) { return write_table(*shown, write_options(), sink); });
  for (const std::string& note : table.notes()) print_message("note", note);
  return outcome;
}

}  // namespace zonetrace::cli
