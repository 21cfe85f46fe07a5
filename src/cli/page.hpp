#pragma once

#include <map>
#include <string>
#include <string_view>

#include "zonetrace/table.hpp"

namespace zonetrace::cli {

/// Sentences and tables for a person to read, fitted to the terminal.
class Page {
 public:
  explicit Page(const WriteOptions& options) : options_(options) {}

  /// Wraps the sentence, beside a label or an indent of `margin` columns.
  void paragraph(std::string_view sentence, std::size_t margin = 0, std::string_view label = {});
  /// Never wrapped, so that it can be copied.
  void line(std::string_view text, std::size_t margin = 0);
  void table(const Table& table);
  void blank_line() { text_ += '\n'; }

  Result<void> write(const TextSink& sink) const { return status_ ? sink(text_) : status_; }

 private:
  WriteOptions options_;
  std::string text_;
  Result<void> status_;
};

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

}  // namespace zonetrace::cli
