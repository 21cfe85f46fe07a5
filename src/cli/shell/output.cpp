#include "cli/shell/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "cli/shell/command_inputs.hpp"
#include "cli/shell/terminal.hpp"
#include "runtime/files/atomic_file.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/words.hpp"

namespace zonetrace::cli {
namespace {

using Producer = std::function<Result<void>(const TextSink&)>;

bool names_stdout(const std::optional<std::string>& path) { return !path || files::names_stdout(*path); }

bool names_a_terminal(const std::optional<std::string>& path) {
  if (names_stdout(path)) return is_terminal(stdout);
  std::error_code ignored;
  if (!std::filesystem::is_character_file(files::utf8_path(*path), ignored)) return false;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> device(
      files::open_for_writing(files::utf8_path(*path), files::OpenMode::overwrite), std::fclose);
  return device && is_terminal(device.get());
}

Result<void> produce_printable(const Producer& produce, const TextSink& sink) {
  std::string held;
  Result<void> produced = produce([&](std::string_view piece) {
    held += piece;
    // A character may straddle two pieces, so what follows the last ASCII one waits.
    const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    const auto whole =
        static_cast<std::size_t>(held.rend() - std::find_if(held.rbegin(), held.rend(), is_ascii));
    const std::string shown = text::printable_lines(std::string_view(held).substr(0, whole));
    held.erase(0, whole);
    return sink(shown);
  });
  return produced ? sink(text::printable_lines(held)) : produced;
}

/// A reader that has seen enough, such as `head`, is no failure: it must not fail a `pipefail` script.
Result<void> write_to_stdout(const Producer& produce) {
  bool reader_left = false;
  const Result<void> written = produce([&](std::string_view piece) -> Result<void> {
    if (std::fwrite(piece.data(), 1, piece.size(), stdout) == piece.size() && std::fflush(stdout) == 0)
      return {};
    reader_left = errno == EPIPE;
    return Error{std::string("cannot write the output: ") + std::strerror(errno)};
  });
  return reader_left ? Result<void>() : written;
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

void print_messages(std::string_view label, const std::vector<std::string>& messages,
                    const std::string& prefix) {
  for (const std::string& message : messages) print_message(label, prefix + message);
}

void Output::declare(Arguments& arguments, const std::vector<std::string>& more_formats) {
  std::vector<std::string> formats = {"table", "csv", "json", "jsonl"};
  formats.insert(formats.end(), more_formats.begin(), more_formats.end());
  const auto choose_format = [this, formats](const auto&) {
    const std::string promised(files::format_of_ending(path.value_or("")));
    if (std::count(formats.begin(), formats.end(), promised) != 0) format = promised;
    format = format_flag.value_or(format);
    return Result<void>();
  };
  arguments.push_back({.names = "--format",
                       .target = &format_flag,
                       .help = "The form of the output (default: by the ending of -o, or else table)",
                       .value_name = "F",
                       .choices = formats,
                       .settle = choose_format});
  declare_file(arguments, formats, "Write to this file, whole or not at all");
  arguments.push_back({"--wide", &wide, "Show every column of a table, and cut no text"});
}

Argument& Output::declare_file(Arguments& arguments, std::vector<std::string> formats, std::string help) {
  const auto check = [this, formats = std::move(formats)](const std::vector<std::string>& other_command) {
    if (names_stdout(path)) return Result<void>();
    if (auto fits = files::check_ending(*path, formats); !fits) return fits;
    return spare_command_inputs(files::utf8_path(*path), other_command);
  };
  return arguments.emplace_back(Argument{.names = "-o,--output",
                                         .target = &path,
                                         .help = std::move(help),
                                         .value_name = "FILE",
                                         .settle = check});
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
  return {Format::table, wide ? 0 : terminal_size(stdout).columns, wants_colour(stdout)};
}

Result<void> Output::spare(const std::string& input) const {
  if (!names_stdout(path)) return files::spare_input(files::utf8_path(*path), files::lasting_path(input));
  // As after `>> input`. An empty file has nothing to lose.
  std::error_code ignored;
  if (std::filesystem::file_size("/dev/stdout", ignored) == 0) return {};
  return files::spare_input("/dev/stdout", files::lasting_path(input));
}

Result<Exit> Output::write(const Producer& produce) const {
  const Producer printable = [&](const TextSink& sink) { return produce_printable(produce, sink); };
  const Producer& chosen = format != "table" && names_a_terminal(path) ? printable : produce;
  const Result<void> written =
      names_stdout(path) ? write_to_stdout(chosen) : files::write_in_pieces(files::utf8_path(*path), chosen);
  if (!written) return written.error();
  return Exit::done;
}

Result<Exit> Output::write_text(const Result<std::string>& text) const {
  return text ? write([&](const TextSink& sink) { return sink(*text); }) : text.error();
}

Result<Table> Output::chosen_part(const Table& table, const std::vector<std::string>& for_people) const {
  const std::string list = columns.value_or("");
  std::vector<std::string> chosen;
  for (std::string_view rest = text::trim(list); !rest.empty();)
    chosen.emplace_back(text::trim(text::take_until(rest, ',')));
  if (chosen.empty() && write_options().format == Format::table && !wide) chosen = for_people;
  const Result<Table> narrowed = chosen.empty() ? table : table.with_columns(chosen);
  if (!narrowed) return narrowed.error();
  return narrowed->head(limit.value_or(table.row_count()));
}

Result<Exit> Output::print(const Table& table, const std::vector<std::string>& for_people) const {
  const Result<Table> shown = chosen_part(table, for_people);
  if (!shown) return shown.error();
  auto outcome = write([&](const TextSink& sink) { return write_table(*shown, write_options(), sink); });
  print_messages("note", table.notes());
  return outcome;
}

}  // namespace zonetrace::cli
