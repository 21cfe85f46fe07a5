#include "cli/shell/output.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "cli/shell/terminal.hpp"
#include "runtime/files/atomic_file.hpp"
#include "runtime/files/open_file.hpp"
#include "runtime/files/output_checks.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/words.hpp"

namespace zonetrace::cli {
namespace {

bool names_stdout(const std::optional<std::string>& path) { return !path || files::names_stdout(*path); }

bool names_a_terminal(const std::optional<std::string>& path) {
  if (names_stdout(path)) return is_terminal(stdout);
  std::error_code ignored;
  if (!std::filesystem::is_character_file(files::utf8_path(*path), ignored)) return false;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> device(
      files::open_for_writing(files::utf8_path(*path), files::OpenMode::overwrite), std::fclose);
  return device && is_terminal(device.get());
}

/// The word itself, and what may be a file within it: `-fFILE`, `--level=FILE`, `@FILE`, a line for a shell.
std::vector<std::string_view> possible_files_in(std::string_view word) {
  std::vector<std::string_view> names{word};
  if (word.size() > 2 && word[0] == '-') names.push_back(word.substr(2));
  // A name may hold blanks, so the text is first split without them.
  for (const std::string_view separators : {"='\"", "='\"@,:;&|<>() \t\n"}) {
    for (std::string_view rest = word; !rest.empty();) {
      const std::size_t size = std::min(rest.find_first_of(separators), rest.size());
      names.push_back(rest.substr(0, size));
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
  }
  return names;
}

/// By its first bytes, because some file systems call every file executable.
bool is_program(const std::filesystem::path& file) {
  std::string head(4, '\0');
  std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
  return head == "\177ELF" || head.starts_with("#!") || head.starts_with("MZ") || head == "\xcf\xfa\xed\xfe";
}

/// Refuses a file that `command` may need: one that its words name, its standard input, or a program, which
/// it may start under a name that nobody typed.
void spare_command_inputs(const std::filesystem::path& output, const std::vector<std::string>& command) {
  if (std::error_code ignored; command.empty() || !std::filesystem::is_regular_file(output, ignored)) return;
  const auto refuse = [&](const char* what) {
    throw misuse(files::utf8_name(output) + " is " + what +
                 ", and would be overwritten; write to another file");
  };
  if (is_program(output)) refuse("a program");
  if (!files::spare_input(output, files::lasting_path("-"))) refuse("the command's input");
  for (const std::string& word : command) {
    for (const std::string_view name : possible_files_in(word)) {
      if (!files::spare_input(output, files::utf8_path(name))) refuse("named in the command");
    }
  }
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

bool takes_escapes(std::FILE* stream) {
  const char* term = std::getenv("TERM");
  return is_terminal(stream) && (term == nullptr || std::string_view(term) != "dumb");
}

bool wants_colour(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return takes_escapes(stream) && (no_colour == nullptr || *no_colour == '\0');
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

void Output::declare_file(Arguments& arguments, const std::string& help) {
  arguments.add("-o,--output", &path, help, "FILE");
}

void Output::declare_form(Arguments& arguments) {
  arguments.add("--format", &format, "The form of the output (default: by the ending of -o, or else table)",
                "F", formats);
  declare_file(arguments);
  arguments.add("--wide", &wide, "Show every column of a table, and cut no text");
}

void Output::declare(Arguments& arguments) {
  declare_form(arguments);
  arguments.add("--columns", &columns, "Only these columns, such as ts,name", "LIST");
  arguments.add("--limit", &limit, "Only the first N rows", "N");
}

void Output::settle(const std::vector<std::string>& other_command) {
  const std::string promised(files::format_of_ending(path.value_or("")));
  if (format.empty()) format = std::ranges::count(formats, promised) != 0 ? promised : formats.front();
  if (names_stdout(path)) return;
  checked(files::check_ending(*path, formats));
  spare_command_inputs(files::utf8_path(*path), other_command);
}

WriteOptions Output::write_options() const {
  if (format == "csv") return {Format::csv};
  if (format == "json") return {Format::json};
  if (format == "jsonl") return {Format::jsonl};
  if (!names_stdout(path)) return {Format::table};
  return {Format::table, wide ? 0 : terminal_size(stdout).columns, wants_colour(stdout)};
}

void Output::spare(const std::string& input) const {
  const std::filesystem::path file = files::utf8_path(names_stdout(path) ? "/dev/stdout" : *path);
  // Standard output may be a file too, as after `>> input`. An empty one has nothing to lose.
  if (std::error_code ignored; names_stdout(path) && std::filesystem::file_size(file, ignored) == 0) return;
  checked(files::spare_input(file, files::lasting_path(input)));
}

Result<Exit> Output::write(const Producer& produce, const std::vector<std::string>& notes) const {
  const bool escapes = format != "table" && names_a_terminal(path);
  // The runtime is built without exceptions, so one that passed through it would leave its temporary file.
  const Producer chosen = [&](const TextSink& sink) {
    return caught<void>([&] { return escapes ? produce_printable(produce, sink) : produce(sink); });
  };
  const Result<void> written =
      names_stdout(path) ? write_to_stdout(chosen) : files::write_in_pieces(files::utf8_path(*path), chosen);
  print_messages("note", notes);
  if (!written) return written.error();
  return Exit::done;
}

Result<Exit> Output::write_text(std::string_view text, const std::vector<std::string>& notes) const {
  return write([&](const TextSink& sink) { return sink(text); }, notes);
}

Table Output::chosen_part(const Table& table, const std::vector<std::string>& for_people) const {
  const std::string list = columns.value_or("");
  std::vector<std::string> chosen;
  for (std::string_view rest = text::trim(list); !rest.empty();)
    chosen.emplace_back(text::trim(text::take_until(rest, ',')));
  if (chosen.empty() && write_options().format == Format::table && !wide) chosen = for_people;
  return (chosen.empty() ? table : checked(table.with_columns(chosen)))
      .head(limit.value_or(table.row_count()));
}

Result<Exit> Output::print(const Table& table, const std::vector<std::string>& for_people) const {
  const Table shown = chosen_part(table, for_people);
  return write([&](const TextSink& sink) { return write_table(shown, write_options(), sink); },
               table.notes());
}

}  // namespace zonetrace::cli
