#include "runtime/text/escape.hpp"
#include "table/writers.hpp"

namespace zonetrace::table {
namespace {

/// A spreadsheet runs such a cell, also after it has trimmed leading spaces.
bool reads_as_formula(std::string_view text) {
  for (const char c : text) {
    if (c != ' ') return c == '=' || c == '+' || c == '-' || c == '@';
  }
  return false;
}

void append_csv_text(std::string& out, std::string_view raw) {
  // A semicolon separates cells where the decimal mark is a comma. Quotes tell empty text from NULL.
  const auto needs_no_quotes = [](char c) { return c != ',' && c != '"' && c != ';'; };
  const bool quoted = raw.empty() || text::count_leading(raw, needs_no_quotes) < raw.size();
  if (quoted) out += '"';
  if (reads_as_formula(raw)) out += '\'';
  for (std::size_t quote = 0; quoted && (quote = raw.find('"')) != std::string_view::npos;) {
    text::append_printable(out, raw.substr(0, quote));
    out += "\"\"";
    raw.remove_prefix(quote + 1);
  }
  text::append_printable(out, raw);
  if (quoted) out += '"';
}

}  // namespace

void write_csv(const Table& table, OutputBuffer& out) {
  std::string& header = out.text();
  const std::size_t width = table.columns().size();
  for (std::size_t column = 0; column < width; ++column) {
    append_csv_text(header, table.columns()[column].name);
    header += column + 1 < width ? ',' : '\n';
  }
  const auto format = [&](std::size_t row, std::string& line, std::string& scratch) {
    for (std::size_t column = 0; column < width; ++column) {
      const Cell cell = table.cell(row, column, scratch);
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) append_integer(line, *integer);
      if (const auto* real = std::get_if<double>(&cell)) append_real(line, *real);
      if (const auto* words = std::get_if<std::string_view>(&cell)) append_csv_text(line, *words);
      line += column + 1 < width ? ',' : '\n';
    }
  };
  write_rows(table.row_count(), format, out);
}

}  // namespace zonetrace::table
