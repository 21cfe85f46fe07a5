#include "trace/sql/scan.hpp"

#include <algorithm>
#include <cmath>

namespace zonetrace::trace {
namespace {

/// The value as a cell of a column of text, or of numbers, would hold it; empty where only SQLite can compare
/// the two.
std::optional<Cell> comparable(sqlite3_value* value, bool is_text) {
  const Cell cell = cell_of(value);
  if (std::holds_alternative<std::monostate>(cell)) return cell;
  if (std::holds_alternative<std::string_view>(cell) != is_text) return std::nullopt;
  const auto* real = std::get_if<double>(&cell);
  const bool whole = real != nullptr && *real == std::trunc(*real) && std::abs(*real) < 0x1p63;
  return whole ? Cell(static_cast<std::int64_t>(*real)) : cell;
}

/// The first of [low, high) that is `past` what is looked for, or `high`.
template <class Past>
std::size_t first_where(std::size_t low, std::size_t high, Past past) {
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

}  // namespace

void Scan::start(const Plan& plan, std::span<sqlite3_value*> values) {
  rows_ = &pick_rows(plan, values);
  std::size_t list = 0;
  while (list < values.size() && plan.use(list) != Use::by_hash_of_each) ++list;
  list < values.size() ? narrow_for_each(plan, values, list) : narrow(plan, values);
  left_.backwards = plan.number == Plan::latest_first;
  run_column_.reset();
  for (std::size_t step = values.size(); step < plan.size(); ++step)
    sort(static_cast<std::size_t>(plan.column(step)), plan.use(step) == Use::sort_down);
}

// It must be the same whether a slice's rows were worked out alone or with all the others.
std::int64_t Scan::rowid() {
  const std::size_t current = left_.front();
  if (!table_.is_by_slice()) return static_cast<std::int64_t>(current);
  const std::int64_t slice = integer_at(current, SqlTable::slice_column);
  const std::size_t first = first_where(
      0, current, [&](std::size_t row) { return integer_at(row, SqlTable::slice_column) == slice; });
  return slice << 31 | static_cast<std::int64_t>(current - first);
}

std::int64_t Scan::integer_at(std::size_t row, int column) {
  if (column == SqlTable::rowid_column) return static_cast<std::int64_t>(row);
  return std::get<std::int64_t>(rows_->cell(row, static_cast<std::size_t>(column), scratch_));
}

const Table& Scan::pick_rows(const Plan& plan, std::span<sqlite3_value*> values) {
  if (plan.size() == 0 || plan.use(0) != Use::one_slice) return table_.rows();
  const std::optional<Cell> slice = comparable(values[0], false);
  if (!slice) return table_.rows();
  const auto* id = std::get_if<std::int64_t>(&*slice);
  of_one_slice_ = table_.rows_of_slice(id != nullptr ? *id : -1);
  return of_one_slice_;
}

void Scan::narrow(const Plan& plan, std::span<sqlite3_value*> values) {
  left_ = {.end = rows_->row_count()};
  narrow_to_bucket(plan, values);
  for (std::size_t step = 0; step < values.size(); ++step) {
    if (searches(plan.use(step))) narrow_to_range(plan.column(step), plan.use(step), values[step]);
  }
}

void Scan::narrow_for_each(const Plan& plan, std::span<sqlite3_value*> values, std::size_t list) {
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

void Scan::narrow_to_bucket(const Plan& plan, std::span<sqlite3_value*> values) {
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

void Scan::narrow_to_range(int column, Use use, sqlite3_value* value) {
  const std::optional<Cell> bound = comparable(value, false);
  std::int64_t low = 0;
  std::int64_t high = 0;
  if (const auto* integer = bound ? std::get_if<std::int64_t>(&*bound) : nullptr) {
    low = high = *integer;
  } else if (const auto* real = bound ? std::get_if<double>(&*bound) : nullptr;
             real && std::abs(*real) < 0x1p63) {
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

void Scan::sort(std::size_t column, bool descending) {
  if (left_.empty()) return;
  sorted_ = sort_rows(*rows_, left_, column, descending);
  left_ = {.listed = sorted_.rows.data(), .end = sorted_.rows.size()};
  run_column_ = sorted_.runs.empty() ? std::nullopt : std::optional(column);
  run_ = 0;
}

}  // namespace zonetrace::trace
