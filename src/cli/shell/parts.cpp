#include "cli/shell/parts.hpp"

namespace zonetrace::cli {
namespace {

Table one_row_a_cell(const std::vector<Part>& parts) {
  TableBuilder cells({{"part"}, {"row"}, {"name"}, {"value"}});
  for (const auto& [name, table] : parts) {
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (std::size_t column = 0; column < table.columns().size(); ++column) {
        cells.add_row({name, row, table.columns()[column].name, table.at(row, column)});
      }
    }
  }
  return std::move(cells).finish();
}

Result<void> write_json_object(const std::vector<Part>& parts, const TextSink& sink) {
  std::string json;
  for (const auto& [name, table] : parts) {
    auto array = to_string(table, {Format::json});
    if (!array) return array.error();
    array->pop_back();
    json.append(json.empty() ? "{\n\"" : ",\n\"").append(name).append("\":").append(*array);
  }
  return sink(json + "\n}\n");
}

}  // namespace

Result<void> write_parts(const std::vector<Part>& parts, Format format, const TextSink& sink) {
  if (format == Format::json) return write_json_object(parts, sink);
  if (format != Format::jsonl) return write_table(one_row_a_cell(parts), {format}, sink);
  for (const Part& part : parts) {
    Table labelled = part.table;
    labelled.add_column({"part"}, [&part](std::size_t, std::string&) { return Cell(part.name); });
    if (auto written = write_table(labelled, {format}, sink); !written) return written;
  }
  return {};
}

}  // namespace zonetrace::cli
