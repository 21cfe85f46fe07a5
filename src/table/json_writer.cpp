#include <cmath>

#include "runtime/text/escape.hpp"
#include "table/writers.hpp"
#include "zonetrace/combine.hpp"

namespace zonetrace::table {

void append_json_cell(std::string& out, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    append_number(out, *integer);
  } else if (const auto* words = std::get_if<std::string_view>(&cell)) {
    text::append_json_string(out, *words);
  } else if (const auto* real = std::get_if<double>(&cell); real != nullptr && std::isfinite(*real)) {
    append_number(out, *real);
  } else {
    out += "null";
  }
}

void write_json(const Table& table, Format format, bool follow_others, OutputBuffer& out) {
  // Each column's `"name":`. A join can repeat a name, and a parser would keep only one of the two.
  std::vector<std::string> keys;
  for (const std::string& name : unique_names(table)) {
    std::string key = keys.empty() ? "" : ",";
    text::append_json_string(key, name);
    keys.push_back(key + ":");
  }
  const auto append_row = [&](std::size_t row, std::string& json, std::string& scratch) {
    if (format == Format::json) json += follow_others || row > 0 ? ",\n" : "\n";
    json += '{';
    for (std::size_t column = 0; column < keys.size(); ++column) {
      json += keys[column];
      append_json_cell(json, table.cell(row, column, scratch));
    }
    json += '}';
    if (format == Format::jsonl) json += '\n';
  };
  write_rows(table.row_count(), append_row, out);
}

}  // namespace zonetrace::table
