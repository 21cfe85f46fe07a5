#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "trace/analysis/analyses.hpp"
#include "trace/sql/hash_index.hpp"

namespace zonetrace::trace {

/// A table as SQL sees it. Its rows and indexes are made when a query first needs them.
class SqlTable {
 public:
  static constexpr int rowid_column = -1;
  /// In a table that is_by_slice().
  static constexpr int slice_column = 0;
  static constexpr double rows_of_a_slice = 3;

  SqlTable(const TableSchema& schema, std::shared_ptr<const Model> model, Filter filter)
      : schema_(schema),
        columns_(schema.result_columns()),
        model_(std::move(model)),
        filter_(std::move(filter)),
        analysis_(find_analysis(schema.name())) {
    for (const Column& column : columns_) meanings_.push_back(&schema.find(column.name)->meaning);
  }

  const TableSchema& schema() const { return schema_; }
  std::string name() const { return std::string(schema_.name()); }
  const std::vector<Column>& columns() const { return columns_; }

  // These take a column's number in SQLite.
  /// Never NULL and never smaller than in the row before.
  bool ascends(int column) const { return meaning(column).ascends && !is_by_slice(); }
  bool holds_text(int column) const { return meaning(column).type == ColumnType::text; }

  /// A guess at how many different values it has.
  double distinct_values(int column) {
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

  const Table& rows() {
    was_read_ = true;
    if (!rows_) rows_ = table_of(model_, schema_, filter_);
    return *rows_;
  }

  double expected_rows() {
    was_read_ = true;
    return is_by_slice() ? static_cast<double>(model_->slices.ts.size()) * rows_of_a_slice
                         : static_cast<double>(rows().row_count());
  }

  const HashIndex& index(const std::vector<std::size_t>& columns) {
    return indexes_.try_emplace(columns, rows(), columns).first->second;
  }

  /// The rows of one slice can be had without the others.
  bool is_by_slice() const { return analysis_ != nullptr && analysis_->for_subjects != nullptr; }

  /// Has no rows if there is no such slice.
  Table rows_of_slice(std::int64_t slice) {
    if (!explain_slice_) explain_slice_ = analysis_->slice_by_slice(model_, filter_);
    return explain_slice_(slice >= 0 && slice < none ? static_cast<RowId>(slice) : none);
  }

  /// The rows' notes, if a query has used the table since the last call.
  std::optional<std::vector<std::string>> take_notes() {
    if (!std::exchange(was_read_, false)) return std::nullopt;
    return rows_ ? rows_->notes() : rows_of_slice(-1).notes();
  }

 private:
  const Meaning& meaning(int column) const {
    return column == rowid_column ? as::key : *meanings_[static_cast<std::size_t>(column)];
  }

  const TableSchema& schema_;
  std::vector<Column> columns_;
  std::vector<const Meaning*> meanings_;
  std::shared_ptr<const Model> model_;
  Filter filter_;
  std::optional<Table> rows_;
  const Analysis* analysis_;
  std::function<Table(RowId)> explain_slice_;
  bool was_read_ = false;
  std::map<std::vector<std::size_t>, HashIndex> indexes_;
};

}  // namespace zonetrace::trace
