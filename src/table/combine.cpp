#include "zonetrace/combine.hpp"

#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace zonetrace {
namespace {

Table with_columns_of(const Table& table, const std::vector<std::size_t>& places, Table result) {
  const auto source = std::make_shared<const Table>(table);
  for (const std::size_t place : places) {
    result.add_column(table.columns()[place], [source, place](std::size_t row, std::string& scratch) {
      return source->cell(row, place, scratch);
    });
  }
  for (const std::string& note : table.notes()) result.add_note(note);
  result.set_status([source] { return source->status(); });
  return result;
}

}  // namespace

std::vector<std::string> unique_names(const Table& table) {
  std::vector<std::string> names;
  std::unordered_set<std::string> used;
  for (const Column& column : table.columns()) {
    std::string name = column.name;
    for (int repeat = 2; !used.insert(name).second; ++repeat)
      name = column.name + ":" + std::to_string(repeat);
    names.push_back(std::move(name));
  }
  return names;
}

Table columns_at(const Table& table, const std::vector<std::size_t>& places) {
  return with_columns_of(table, places, Table(table.row_count()));
}

Table labelled(const Table& table, std::string column, std::string label) {
  Table front(table.row_count());
  front.add_column({std::move(column), Unit::none, ColumnType::text},
                   [label = std::move(label)](std::size_t, std::string&) { return Cell(label); });
  std::vector<std::size_t> all(table.columns().size());
  std::iota(all.begin(), all.end(), 0);
  return with_columns_of(table, all, std::move(front));
}

Result<Table> stacked(std::span<const Table> tables) {
  std::vector<Column> columns;
  std::unordered_map<std::string, std::size_t> places;
  for (const Table& table : tables) {
    const std::vector<std::string> names = unique_names(table);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (places.emplace(names[i], columns.size()).second) columns.push_back(table.columns()[i]);
    }
  }
  TableBuilder rows(std::move(columns));
  std::string scratch;
  for (const Table& table : tables) {
    const std::vector<std::string> names = unique_names(table);
    std::vector<std::optional<std::size_t>> sources(places.size());
    for (std::size_t i = 0; i < names.size(); ++i) sources[places[names[i]]] = i;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (const auto& source : sources) rows.add_cell(source ? table.cell(row, *source, scratch) : Cell());
    }
    if (auto read = table.status(); !read) return read.error();
  }
  return std::move(rows).finish();
}

}  // namespace zonetrace
