#pragma once

#include <sqlite3.h>

#include <span>
#include <vector>

#include "trace/sql/cells.hpp"
#include "trace/sql/plan.hpp"
#include "trace/sql/sorted_rows.hpp"

namespace zonetrace::trace {

/// Goes through the rows that a Plan picks. Constraints only narrow the rows that are offered: SQLite still
/// checks each one, with its own rules for types.
class Scan {
 public:
  explicit Scan(SqlTable& table) : table_(table) {}

  /// `values` has one for each of the plan's constraints.
  void start(const Plan& plan, std::span<sqlite3_value*> values);
  bool is_done() const { return left_.empty(); }
  void advance() { left_.pop_front(); }

  void read(std::size_t column, sqlite3_context* result) {
    scratch_.clear();
    const Cell cell = column == run_column_ ? cell_of_run() : rows_->cell(left_.front(), column, scratch_);
    set_result(result, cell, scratch_.empty() && rows_ != &of_one_slice_);
  }
  std::int64_t rowid();

 private:
  Cell cell_of_run() {
    while (left_.at >= sorted_.runs[run_].end) ++run_;
    return sorted_.runs[run_].cell;
  }
  std::int64_t integer_at(std::size_t row, int column);

  const Table& pick_rows(const Plan& plan, std::span<sqlite3_value*> values);
  void narrow(const Plan& plan, std::span<sqlite3_value*> values);
  void narrow_for_each(const Plan& plan, std::span<sqlite3_value*> values, std::size_t list);
  void narrow_to_bucket(const Plan& plan, std::span<sqlite3_value*> values);
  void narrow_to_range(int column, Use use, sqlite3_value* value);
  void sort(std::size_t column, bool descending);

  SqlTable& table_;
  const Table* rows_ = nullptr;
  RowRange left_;
  std::string scratch_;
  Table of_one_slice_;
  std::vector<std::uint32_t> gathered_;
  SortedRows sorted_;
  /// The column that `sorted_` has runs of, and the run last read.
  std::optional<std::size_t> run_column_;
  std::size_t run_ = 0;
  std::vector<std::size_t> key_columns_;
  std::vector<Cell> key_;
};

}  // namespace zonetrace::trace
