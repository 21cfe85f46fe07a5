#pragma once

#include <sqlite3.h>

#include <vector>

#include "trace/sql/cells.hpp"
#include "trace/sql/plan.hpp"

namespace zonetrace::trace {

/// Goes through the rows that a Plan picks. Constraints only narrow the rows that are offered: SQLite still
/// checks each one, with its own rules for types.
class Scan {
 public:
  explicit Scan(SqlTable& table) : table_(table) {}

  /// `values` has one for each of the plan's constraints.
  void start(const Plan& plan, sqlite3_value** values);
  bool is_done() const { return at_ >= end_; }
  void advance() { backwards_ ? --end_ : ++at_; }

  void read(std::size_t column, sqlite3_context* result) {
    scratch_.clear();
    const Cell cell = rows_->cell(current_row(), column, scratch_);
    set_result(result, cell, scratch_.empty() && rows_ != &of_one_slice_);
  }
  std::int64_t rowid();

 private:
  std::size_t row(std::size_t position) const { return listed_ != nullptr ? listed_[position] : position; }
  std::size_t current_row() const { return row(backwards_ ? end_ - 1 : at_); }
  std::int64_t integer_at(std::size_t row, int column);

  const Table& pick_rows(const Plan& plan, sqlite3_value** values);
  void narrow_to_bucket(const Plan& plan, sqlite3_value** values);
  void narrow_to_range(int column, Use use, sqlite3_value* value);
  void sort(std::size_t column, bool descending);

  SqlTable& table_;
  const Table* rows_ = nullptr;
  /// An index's bucket or `sorted_`; null for all rows in their own order.
  const std::uint32_t* listed_ = nullptr;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
  /// Rows are then taken from `end_` down to `at_`.
  bool backwards_ = false;
  std::string scratch_;
  Table of_one_slice_;
  std::vector<std::uint32_t> sorted_;
  std::vector<std::size_t> key_columns_;
  std::vector<Cell> key_;
};

}  // namespace zonetrace::trace
