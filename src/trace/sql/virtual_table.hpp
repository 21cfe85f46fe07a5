#pragma once

#include <sqlite3.h>

#include <functional>
#include <map>
#include <optional>

#include <vector>

#include "trace/analysis/tables.hpp"
#include "trace/sql/hash_index.hpp"

namespace zonetrace::trace {

/// A table that SQLite reads straight from the columns.
class SqlTable {
 public:
  /// `whole` gives the columns. `rows` is called when a query first needs them.
  SqlTable(std::string_view name, TableView whole, std::function<Table()> rows)
      : name_(name), whole_(std::move(whole)), make_rows_(std::move(rows)) {}
  /// For an analysis, whose columns too are only known once it has run.
  SqlTable(std::string_view name, std::function<Table()> rows) : name_(name), make_rows_(std::move(rows)) {}

  const std::string& name() const { return name_; }
  bool has_columns() const { return !columns().empty(); }
  /// Runs the analysis, if it is one.
  void find_columns();
  const std::vector<Column>& columns() const { return whole_.table.columns(); }
  /// Of the column with this number in SQLite, where -1 is the rowid.
  ColumnTraits traits(int column) const;
  const Table& rows();
  bool was_read() const { return was_read_; }
  void forget_reading() { was_read_ = false; }
  /// Built on first use.
  const HashIndex& index(const std::vector<std::size_t>& columns);

 private:
  std::string name_;
  TableView whole_;
  std::function<Table()> make_rows_;
  std::optional<Table> rows_;
  bool was_read_ = false;
  std::map<std::vector<std::size_t>, HashIndex> indexes_;
};

/// Makes `table`, which must outlive the connection, known to it. Gives SQLite's status.
int create_virtual_table(sqlite3* connection, SqlTable& table);

/// The unit that a result column inherits from the table column that it is.
Unit unit_of_declared_type(const char* type);

}  // namespace zonetrace::trace
