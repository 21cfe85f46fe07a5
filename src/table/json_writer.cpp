#include <cmath>

#include "runtime/text/escape.hpp"
#include "table/combine.hpp"
#include "table/writers.hpp"

namespace zonetrace::table {
namespace {

/// Each column's `"name":`. A join can repeat a name, and a parser would keep only one of the two.
std::vector<std::string> object_keys(const Table& table) {
  std::vector<std::string> keys;
  for (const std::string& name : unique_names(table)) {
    std::string key = keys.empty() ? "" : ",";
    text::append_json_string(key, name);
    keys.push_back(key + ":");
  }
  return keys;
}

void append_json_cell(std::string& out, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    append_integer(out, *integer);
  } else if (const auto* words = std::get_if<std::string_view>(&cell)) {
    text::append_json_string(out, *words);
  } else if (const auto* real = std::get_if<double>(&cell); real != nullptr && std::isfinite(*real)) {
    append_real(out, *real);
  } else {
    out += "null";
  }
}

}  // namespace

void write_json(const Table& table, bool one_object_a_line, OutputBuffer& out) {
  const std::vector<std::string> keys = object_keys(table);
  if (!one_object_a_line) out.text() += table.empty() ? "[" : "[\n";
  const auto format = [&](std::size_t row, std::string& json, std::string& scratch) {
    json += '{';
    for (std::size_t column = 0; column < keys.size(); ++column) {
      json += keys[column];
      append_json_cell(json, table.cell(row, column, scratch));
    }
    json += one_object_a_line || row + 1 == table.row_count() ? "}\n" : "},\n";
  };
  write_rows(table.row_count(), format, out);
  if (!one_object_a_line) out.text() += "]\n";
}

}  // namespace zonetrace::table
