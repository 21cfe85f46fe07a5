#pragma once

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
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
  void start(const Plan& plan, std::span<sqlite3_value*> values) {
    rows_ = &pick_rows(plan, values);
    std::size_t list = 0;
    while (list < values.size() && plan.use(list) != Use::by_hash_of_each) ++list;
    list < values.size() ? narrow_for_each(plan, values, list) : narrow(plan, values);
    left_.backwards = plan.number == Plan::latest_first;
    run_column_.reset();
    for (std::size_t step = values.size(); step < plan.size(); ++step)
      sort(static_cast<std::size_t>(plan.column(step)), plan.use(step) == Use::sort_down);
  }

  bool is_done() const { return left_.empty(); }
  void advance() { left_.pop_front(); }

  void read(std::size_t column, sqlite3_context* result) {
    scratch_.clear();
    const Cell cell = column == run_column_ ? cell_of_run() : rows_->cell(left_.front(), column, scratch_);
    set_result(result, cell, scratch_.empty() && rows_ != &of_one_slice_);
  }

  /// It must be the same whether a slice's rows were worked out alone or with all the others.
  std::int64_t rowid() {
    const std::size_t current = left_.front();
    if (!table_.is_by_slice()) return static_cast<std::int64_t>(current);
    const std::int64_t slice = integer_at(current, SqlTable::slice_column);
    const std::size_t first = first_where(
        0, current, [&](std::size_t row) { return integer_at(row, SqlTable::slice_column) == slice; });
    return slice << 31 | static_cast<std::int64_t>(current - first);
  }

 private:
  /// The value as a cell of a column of text, or of numbers, would hold it; empty where only SQLite can
  /// compare the two.
  static std::optional<Cell> comparable(sqlite3_value* value, bool is_text) {
    const Cell cell = cell_of(value);
    if (std::holds_alternative<std::monostate>(cell)) return cell;
    if (std::holds_alternative<std::string_view>(cell) != is_text) return std::nullopt;
    const auto* real = std::get_if<double>(&cell);
    const bool whole = real != nullptr && *real == std::trunc(*real) && std::abs(*real) < 0x1p63;
    return whole ? Cell(static_cast<std::int64_t>(*real)) : cell;
  }

  /// The first of [low, high) that is `past` what is looked for, or `high`.
  template <class Past>
  static std::size_t first_where(std::size_t low, std::size_t high, Past past) {
    while (low < high) {
      const std::size_t middle = low + (high - low) / 2;
      if (past(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  Cell cell_of_run() {
    while (left_.at >= sorted_.runs[run_].end) ++run_;
    return sorted_.runs[run_].cell;
  }

  std::int64_t integer_at(std::size_t row, int column) {
    if (column == SqlTable::rowid_column) return static_cast<std::int64_t>(row);
    return std::get<std::int64_t>(rows_->cell(row, static_cast<std::size_t>(column), scratch_));
  }

  const Table& pick_rows(const Plan& plan, std::span<sqlite3_value*> values) {
    if (plan.size() == 0 || plan.use(0) != Use::one_slice) return table_.rows();
    const std::optional<Cell> slice = comparable(values[0], false);
    if (!slice) return table_.rows();
    const auto* id = std::get_if<std::int64_t>(&*slice);
    of_one_slice_ = table_.rows_of_slice(id != nullptr ? *id : -1);
    return of_one_slice_;
  }

  void narrow(const Plan& plan, std::span<sqlite3_value*> values) {
    left_ = {.end = rows_->row_count()};
    narrow_to_bucket(plan, values);
    for (std::size_t step = 0; step < values.size(); ++step) {
      if (searches(plan.use(step))) narrow_to_range(plan.column(step), plan.use(step), values[step]);
    }
  }

  void narrow_for_each(const Plan& plan, std::span<sqlite3_value*> values, std::size_t list) {
    std::vector<sqlite3_value*> with_one(values.begin(), values.end());
    gathered_.clear();
    int status = sqlite3_vtab_in_first(values[list], &with_one[list]);
    for (; status == SQLITE_OK; status = sqlite3_vtab_in_next(values[list], &with_one[list])) {
      for (narrow(plan, with_one); !left_.empty(); left_.pop_front())
        gathered_.push_back(static_cast<std::uint32_t>(left_.front()));
    }
    if (status != SQLITE_DONE) throw std::bad_alloc();
    // Several values may share a bucket. A merge sort is quick on the buckets' ascending runs.
    std::stable_sort(gathered_.begin(), gathered_.end());
    gathered_.erase(std::unique(gathered_.begin(), gathered_.end()), gathered_.end());
    left_ = {.listed = gathered_.data(), .end = gathered_.size()};
  }

  void narrow_to_bucket(const Plan& plan, std::span<sqlite3_value*> values) {
    key_columns_.clear();
    key_.clear();
    for (std::size_t step = 0; step < values.size(); ++step) {
      const Use use = plan.use(step);
      if (sqlite3_value_type(values[step]) == SQLITE_NULL) {
        if (use == Use::by_hash_unless_null) continue;
        left_.end = 0;
        return;
      }
      if (!uses_hash(use)) continue;
      if (const auto value = comparable(values[step], table_.holds_text(plan.column(step)))) {
        key_columns_.push_back(static_cast<std::size_t>(plan.column(step)));
        key_.push_back(*value);
      }
    }
    if (key_.empty()) return;
    const auto bucket = table_.index(key_columns_).find(key_);
    left_.listed = bucket.data();
    left_.end = bucket.size();
  }

  void narrow_to_range(int column, Use use, sqlite3_value* value) {
    const Cell bound = comparable(value, false).value_or(Cell());
    std::int64_t low = 0;
    std::int64_t high = 0;
    if (const auto* integer = std::get_if<std::int64_t>(&bound)) {
      low = high = *integer;
    } else if (const auto* real = std::get_if<double>(&bound); real && std::abs(*real) < 0x1p63) {
      low = static_cast<std::int64_t>(std::floor(*real));
      high = low + 1;
    } else {
      return;
    }
    const auto value_at = [&](std::size_t position) { return integer_at(left_.row_at(position), column); };
    if (use != Use::at_most)
      left_.at = first_where(left_.at, left_.end, [&](std::size_t at) { return value_at(at) >= low; });
    if (use == Use::at_least) return;
    // In a join, the end of a range is mostly a few rows after its start.
    constexpr std::size_t near = 7;
    if (left_.at + near < left_.end && value_at(left_.at + near) > high) left_.end = left_.at + near;
    left_.end = first_where(left_.at, left_.end, [&](std::size_t at) { return value_at(at) > high; });
  }

  void sort(std::size_t column, bool descending) {
    if (left_.empty()) return;
    sorted_ = sort_rows(*rows_, left_, column, descending);
    left_ = {.listed = sorted_.rows.data(), .end = sorted_.rows.size()};
    run_column_ = sorted_.runs.empty() ? std::nullopt : std::optional(column);
    run_ = 0;
  }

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
