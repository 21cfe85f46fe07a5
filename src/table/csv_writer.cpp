#include <array>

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

enum Needs : std::uint8_t { quotes = 1, escapes = 2 };

/// By byte. A semicolon separates cells where the decimal mark is a comma.
constexpr auto needs_of_bytes = [] {
  std::array<std::uint8_t, 256> needs{};
  for (std::size_t byte = 0; byte < needs.size(); ++byte)
    needs[byte] = byte < ' ' || byte > '~' ? escapes : 0;
  needs[','] = needs[';'] = quotes;
  needs['"'] = quotes | escapes;
  return needs;
}();

void append_escaped(std::string& out, std::string_view raw) {
  for (std::size_t quote = 0; (quote = raw.find('"')) != std::string_view::npos;) {
    text::append_printable(out, raw.substr(0, quote));
    out += "\"\"";
    raw.remove_prefix(quote + 1);
  }
  text::append_printable(out, raw);
}

void append_csv_text(std::string& out, std::string_view raw) {
  // Quotes tell empty text from NULL.
  unsigned needs = raw.empty() ? quotes : 0;
  for (const char c : raw) needs |= needs_of_bytes[static_cast<unsigned char>(c)];
  if ((needs & quotes) != 0) out += '"';
  if (reads_as_formula(raw)) out += '\'';
  if ((needs & escapes) != 0) {
    append_escaped(out, raw);
  } else {
    out += raw;
  }
  if ((needs & quotes) != 0) out += '"';
}

}  // namespace

void write_csv(const Table& table, bool with_header, OutputBuffer& out) {
  std::string& header = out.text();
  const std::size_t width = table.columns().size();
  for (std::size_t column = 0; with_header && column < width; ++column) {
    append_csv_text(header, table.columns()[column].name);
    header += column + 1 < width ? ',' : '\n';
  }
  const auto format = [&](std::size_t row, std::string& line, std::string& scratch) {
    for (std::size_t column = 0; column < width; ++column) {
      const Cell cell = table.cell(row, column, scratch);
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) append_number(line, *integer);
      if (const auto* real = std::get_if<double>(&cell)) append_number(line, *real);
      if (const auto* words = std::get_if<std::string_view>(&cell)) append_csv_text(line, *words);
      line += column + 1 < width ? ',' : '\n';
    }
  };
  write_rows(table.row_count(), format, out);
}

}  // namespace zonetrace::table
