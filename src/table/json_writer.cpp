#include <cmath>

#include "runtime/text/escape.hpp"
#include "table/writers.hpp"
#include "zonetrace/combine.hpp"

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

void append_json_object(std::string& json, const Table& table, const std::vector<std::string>& keys,
                        std::size_t row, std::string& scratch) {
  json += '{';
  for (std::size_t column = 0; column < keys.size(); ++column) {
    json += keys[column];
    append_json_cell(json, table.cell(row, column, scratch));
  }
  json += '}';
}

}  // namespace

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

void write_json_lines(const Table& table, OutputBuffer& out) {
  const std::vector<std::string> keys = object_keys(table);
  const auto format = [&](std::size_t row, std::string& json, std::string& scratch) {
    append_json_object(json, table, keys, row, scratch);
    json += '\n';
  };
  write_rows(table.row_count(), format, out);
}

void write_json_elements(const Table& table, bool follow_others, OutputBuffer& out) {
  const std::vector<std::string> keys = object_keys(table);
  const auto format = [&](std::size_t row, std::string& json, std::string& scratch) {
    json += follow_others || row > 0 ? ",\n" : "\n";
    append_json_object(json, table, keys, row, scratch);
  };
  write_rows(table.row_count(), format, out);
}

}  // namespace zonetrace::table
