#pragma once

#include <map>
#include <string>
#include <string_view>

#include "zonetrace/table.hpp"

namespace zonetrace::report {

/// Sentences and tables for a person to read, fitted to the terminal.
class TextPage {
 public:
  explicit TextPage(const WriteOptions& options) : options_(options) {}

  /// Wraps the sentence, beside a label or an indent of `margin` columns.
  void paragraph(std::string_view sentence, std::size_t margin = 0, std::string_view label = {});
  /// Never wrapped, so that it can be copied.
  void line(std::string_view text, std::size_t margin = 0);
  void table(const Table& table);
  void blank_line() { text_ += '\n'; }

  Result<std::string> text() const { return status_ ? Result(text_) : status_.error(); }

 private:
  WriteOptions options_;
  std::string text_;
  Result<void> status_;
};

/// A cause as "asleep" or "waiting for a CPU".
std::string_view in_words(const Value& cause);

/// As one word of a shell command.
std::string shell_quoted(std::string_view word);

/// A table's rows, by a column of integers and NULLs.
class RowsByValue {
 public:
  RowsByValue(Table table, std::string_view column);
  Table operator[](const Value& value) const;

 private:
  Table table_;
  std::map<Cell, std::vector<std::uint32_t>> rows_;
};

}  // namespace zonetrace::report
