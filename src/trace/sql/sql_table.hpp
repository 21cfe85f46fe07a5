#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "trace/analysis/analyses.hpp"
#include "trace/analysis/tables.hpp"
#include "trace/sql/hash_index.hpp"

namespace zonetrace::trace {

/// A table as SQL sees it. Its rows and indexes are made when a query first needs them.
class SqlTable {
 public:
  static constexpr int rowid_column = -1;
  /// In a table that is_by_slice().
  static constexpr int slice_column = 0;
  static constexpr double rows_of_a_slice = 3;

  SqlTable(const TableKind& kind, const std::shared_ptr<const Model>& model, const Filter& filter);
  /// Has no columns until find_columns().
  SqlTable(const Analysis& analysis, const std::shared_ptr<const Model>& model, const Filter& filter);

  const std::string& name() const { return name_; }
  bool has_columns() const { return !columns().empty(); }
  /// Runs the analysis, unless it is_by_slice().
  void find_columns();
  const std::vector<Column>& columns() const { return whole_.table.columns(); }
  /// Of the column with this number in SQLite.
  ColumnTraits traits(int column) const;

  const Table& rows();
  double expected_rows();
  const HashIndex& index(const std::vector<std::size_t>& columns);

  /// The rows of one slice can be had without the others.
  bool is_by_slice() const { return by_slice_ != nullptr; }
  /// Has no rows if there is no such slice.
  Table rows_of_slice(std::int64_t slice);

  /// The rows' notes, if a query has used the table since the last call.
  std::optional<std::vector<std::string>> take_notes();

 private:
  std::string name_;
  TableView whole_;
  std::shared_ptr<const Model> model_;
  Filter filter_;
  std::function<Table()> make_rows_;
  std::optional<Table> rows_;
  const Analysis* by_slice_ = nullptr;
  std::function<Table(RowId)> explain_slice_;
  bool was_read_ = false;
  std::map<std::vector<std::size_t>, HashIndex> indexes_;
};

}  // namespace zonetrace::trace
