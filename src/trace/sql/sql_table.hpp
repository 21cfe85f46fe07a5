#pragma once

#include <functional>
#include <map>
#include <optional>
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

  SqlTable(const TableSchema& schema, std::shared_ptr<const Model> model, Filter filter);

  const TableSchema& schema() const { return schema_; }
  std::string name() const { return std::string(schema_.name()); }
  const std::vector<Column>& columns() const { return columns_; }

  // These take a column's number in SQLite.
  /// Never NULL and never smaller than in the row before.
  bool ascends(int column) const;
  bool holds_text(int column) const { return meaning(column).type == ColumnType::text; }
  /// A guess at how many different values it has.
  double distinct_values(int column);

  const Table& rows();
  double expected_rows();
  const HashIndex& index(const std::vector<std::size_t>& columns);

  /// The rows of one slice can be had without the others.
  bool is_by_slice() const { return analysis_ != nullptr && analysis_->for_subjects != nullptr; }
  /// Has no rows if there is no such slice.
  Table rows_of_slice(std::int64_t slice);

  /// The rows' notes, if a query has used the table since the last call.
  std::optional<std::vector<std::string>> take_notes();

 private:
  const Meaning& meaning(int column) const;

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
