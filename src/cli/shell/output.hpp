#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/shell/command.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::cli {

/// True on a terminal, unless NO_COLOR is set or TERM is dumb.
bool wants_colour(std::FILE* stream);

/// Prints "label: message" on stderr, with no terminal escape of the message's own.
void print_message(std::string_view label, std::string_view message);
void print_messages(std::string_view label, const std::vector<std::string>& messages,
                    const std::string& prefix = {});

/// The flags that say where results go and in what form, and the printing itself.
struct Output {
  std::string format = "table";
  std::optional<std::string> path;
  bool wide = false;
  std::optional<std::string> columns;
  std::optional<std::uint64_t> limit;
  /// As typed. Without it, the ending of `path` chooses `format`.
  std::optional<std::string> format_flag;

  /// Adds --format, -o and --wide. A command that has formats beyond a Table's names them.
  void declare(Arguments& arguments, const std::vector<std::string>& more_formats = {});
  /// Adds -o alone. It refuses an ending that stands for none of `formats`, and a file that the command after
  /// "--" uses.
  Argument& declare_file(Arguments& arguments, std::vector<std::string> formats, std::string help);
  /// Adds --columns and --limit, which print() obeys.
  void declare_row_flags(Arguments& arguments);

  WriteOptions write_options() const;

  /// Fails if the output would go over this input, which may be "-".
  Result<void> spare(const std::string& input) const;

  /// Sends what `produce` writes to stdout or to the file, which is replaced only if all went well.
  /// A terminal gets no control character, except in the `table` format, whose writers spell those of the
  /// data themselves and add colours.
  Result<Exit> write(const std::function<Result<void>(const TextSink&)>& produce) const;
  Result<Exit> write_text(const Result<std::string>& text) const;

  /// What --columns and --limit leave of the table. See print() for `for_people`.
  Result<Table> chosen_part(const Table& table, const std::vector<std::string>& for_people = {}) const;

  /// Writes the rows, then the table's notes on stderr. The `table` format shows only `for_people`,
  /// if that names any columns and the user chose none.
  Result<Exit> print(const Table& table, const std::vector<std::string>& for_people = {}) const;
};

}  // namespace zonetrace::cli
