#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/shell/arguments.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::cli {

/// True on a terminal, unless TERM is dumb.
bool takes_escapes(std::FILE* stream);
/// The same, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);

/// Prints "label: message" on stderr, with no terminal escape of the message's own.
void print_message(std::string_view label, std::string_view message);
void print_messages(std::string_view label, const std::vector<std::string>& messages,
                    const std::string& prefix = {});

using Producer = std::function<Result<void>(const TextSink&)>;

/// The flags that say where results go and in what form, and the printing itself.
struct Output {
  /// Without --format, settle() takes it from the ending of `path`, or else the first of `formats`.
  std::string format;
  std::optional<std::string> path;
  bool wide = false;
  std::optional<std::string> columns;
  std::optional<std::uint64_t> limit;
  /// Those that the command can write.
  std::vector<std::string> formats = {"table", "csv", "json", "jsonl"};

  /// Adds -o alone.
  void declare_file(Arguments& arguments,
                    const std::string& help = "Write to this file, whole or not at all");
  /// Adds --format, -o and --wide.
  void declare_form(Arguments& arguments);
  /// Adds those, and --columns and --limit, which print() obeys.
  void declare(Arguments& arguments);
  /// Refuses an ending that stands for none of `formats`, and a file that the command after "--" uses.
  void settle(const std::vector<std::string>& other_command);

  WriteOptions write_options() const;
  /// False if the user asked for plain rows.
  bool wants_page() const { return format == "table" && !columns; }
  /// The same, for a page that --wide and --limit cannot shape.
  bool wants_fixed_page() const { return wants_page() && !wide && !limit; }

  /// Throws if the output would go over this input, which may be "-".
  void spare(const std::string& input) const;

  /// Sends what `produce` writes to stdout or to the file, which is replaced only if all went well.
  /// A terminal gets no control character, except in the `table` format, whose writers spell those of the
  /// data themselves and add colours. The notes follow on stderr, whatever happened.
  Result<Exit> write(const Producer& produce, const std::vector<std::string>& notes = {}) const;
  Result<Exit> write_text(std::string_view text, const std::vector<std::string>& notes = {}) const;

  /// What --columns and --limit leave of the table. See print() for `for_people`.
  Table chosen_part(const Table& table, const std::vector<std::string>& for_people = {}) const;

  /// Writes the rows, then the table's notes on stderr. The `table` format shows only `for_people`,
  /// if that names any columns and the user chose none.
  Result<Exit> print(const Table& table, const std::vector<std::string>& for_people = {}) const;
};

}  // namespace zonetrace::cli
