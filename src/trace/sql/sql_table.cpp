#include "trace/sql/sql_table.hpp"

#include <utility>

namespace zonetrace::trace {

SqlTable::SqlTable(const TableSchema& schema, std::shared_ptr<const Model> model, Filter filter)
    : schema_(schema),
      columns_(schema.result_columns()),
      model_(std::move(model)),
      filter_(std::move(filter)),
      analysis_(find_analysis(schema.name())) {
  for (const Column& column : columns_) meanings_.push_back(&schema.find(column.name)->meaning);
}

const Meaning& SqlTable::meaning(int column) const {
  return column == rowid_column ? as::key : *meanings_[static_cast<std::size_t>(column)];
}

bool SqlTable::ascends(int column) const { return meaning(column).ascends && !is_by_slice(); }

double SqlTable::distinct_values(int column) {
  const Meaning& kind = meaning(column);
  const double rows = expected_rows();
  if (kind.ascends) return kind.unit == Unit::none ? rows : rows / 2;
  if (kind.unit != Unit::none || kind.is_free_text() || kind.type == ColumnType::number) return rows / 10;
  if (kind.refers_to == "thread" || kind.most == as::tid.most)
    return static_cast<double>(model_->threads.size());
  if (kind.refers_to == "process") return static_cast<double>(model_->processes.size());
  if (kind.most == as::cpu.most) return static_cast<double>(model_->cpus.size());
  if (kind.is_pooled()) return 100;
  if (!kind.refers_to.empty() || kind.role == Role::parent) return rows / 3;
  return 4;
}

const Table& SqlTable::rows() {
  was_read_ = true;
  if (!rows_) rows_ = table_of(model_, schema_, filter_);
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
  if (!explain_slice_) explain_slice_ = analysis_->slice_by_slice(model_, filter_);
  return explain_slice_(slice >= 0 && slice < none ? static_cast<RowId>(slice) : none);
}

std::optional<std::vector<std::string>> SqlTable::take_notes() {
  if (!std::exchange(was_read_, false)) return std::nullopt;
  return rows_ ? rows_->notes() : rows_of_slice(-1).notes();
}

}  // namespace zonetrace::trace
