#pragma once

#include <string>
#include <vector>

#include "runtime/text/escape.hpp"
#include "table/writers.hpp"

// The JSON that a page's script reads.
namespace zonetrace::trace::page {

inline std::string json_of_text(std::string_view words) {
  std::string json;
  text::append_json_string(json, words);
  return json;
}

inline std::string json_of_texts(const std::vector<std::string>& texts) {
  std::string json;
  for (const std::string& words : texts) json += (json.empty() ? "" : ",") + json_of_text(words);
  return "[" + json + "]";
}

/// The values are JSON already.
inline std::string json_object(const std::vector<std::pair<std::string, std::string>>& members) {
  std::string json = "{";
  for (const auto& [name, value] : members)
    json.append(json.size() > 1 ? "," : "").append(json_of_text(name) + ":").append(value);
  return json + "}";
}

/// By column, without those that are all NULL. Times count from `origin`, as a JavaScript number cannot hold
/// every timestamp.
inline std::string json_of_table(const Table& table, std::int64_t origin = 0) {
  std::vector<std::pair<std::string, std::string>> columns;
  std::vector<std::pair<std::string, std::string>> units;
  std::string scratch;
  for (std::size_t index = 0; index < table.columns().size(); ++index) {
    const Column& column = table.columns()[index];
    std::string cells = "[";
    bool has_value = false;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      if (row > 0) cells += ',';
      Cell cell = table.cell(row, index, scratch);
      if (auto* ts = std::get_if<std::int64_t>(&cell); ts != nullptr && column.unit == Unit::timestamp)
        *ts -= origin;
      table::append_json_cell(cells, cell);
      has_value = has_value || !cells.ends_with("null");
    }
    if (has_value) columns.emplace_back(column.name, cells + "]");
    if (column.unit == Unit::duration) units.emplace_back(column.name, json_of_text("duration"));
    if (column.unit == Unit::percent) units.emplace_back(column.name, json_of_text("percent"));
    if (column.unit == Unit::bytes) units.emplace_back(column.name, json_of_text("bytes"));
  }
  return json_object({{"columns", json_object(columns)},
                      {"units", json_object(units)},
                      {"notes", json_of_texts(table.notes())}});
}

}  // namespace zonetrace::trace::page
