#include "trace/sql/sql_table.hpp"

#include <algorithm>

#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

bool holds_text(const Table& table, std::size_t column) {
  std::string scratch;
  Cell first;
  for (std::size_t row = 0; row < table.row_count() && std::holds_alternative<std::monostate>(first); ++row)
    first = table.cell(row, column, scratch);
  return std::holds_alternative<std::string_view>(first);
}

}  // namespace

SqlTable::SqlTable(const TableKind& kind, const std::shared_ptr<const Model>& model, const Filter& filter)
    : name_(kind.name), whole_(kind.view(model)), model_(model), filter_(filter), make_rows_([this, &kind] {
        return filtered_table(model_, kind, filter_);
      }) {}

SqlTable::SqlTable(const Analysis& analysis, const std::shared_ptr<const Model>& model, const Filter& filter)
    : name_(analysis.name),
      model_(model),
      filter_(filter),
      make_rows_([this, &analysis] { return analysis.run(model_, filter_); }),
      by_slice_(analysis.for_subjects != nullptr ? &analysis : nullptr) {}

void SqlTable::find_columns() {
  if (has_columns()) return;
  if (is_by_slice()) explain_slice_ = by_slice_->slice_by_slice(model_, filter_);
  whole_.table = is_by_slice() ? explain_slice_(none) : rows();
  for (std::size_t column = 0; column < columns().size(); ++column) {
    const std::string& name = columns()[column].name;
    const bool is_text = is_by_slice() ? std::ranges::count(by_slice_->text_columns, name) != 0
                                       : holds_text(whole_.table, column);
    whole_.traits.push_back({.type = is_text ? ColumnTraits::Type::text : ColumnTraits::Type::number,
                             .distinct = name.ends_with("id") ? expected_rows() / 4 : 10});
  }
}

ColumnTraits SqlTable::traits(int column) const {
  if (column != rowid_column) return whole_.traits[static_cast<std::size_t>(column)];
  return {.ascending = !is_by_slice(), .distinct = static_cast<double>(whole_.table.row_count())};
}

const Table& SqlTable::rows() {
  was_read_ = true;
  if (!rows_) rows_ = make_rows_();
  return *rows_;
}

double SqlTable::expected_rows() {
  was_read_ = true;
  return is_by_slice() ? static_cast<double>(model_->slices.ts.size()) * rows_of_a_slice
                       : static_cast<double>(rows().row_count());
}

const HashIndex& SqlTable::index(const std::vector<std::size_t>& columns) {
  return indexes_.try_emplace(columns, rows(), columns).first->second;
}

Table SqlTable::rows_of_slice(std::int64_t slice) {
  return explain_slice_(slice >= 0 && slice < none ? static_cast<RowId>(slice) : none);
}

std::optional<std::vector<std::string>> SqlTable::take_notes() {
  if (!std::exchange(was_read_, false)) return std::nullopt;
  return (rows_ ? *rows_ : whole_.table).notes();
}

}  // namespace zonetrace::trace
