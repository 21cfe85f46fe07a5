#pragma once

#include <cstdint>
#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// The rows that a scan has yet to give: those at the positions from `at` up to `end`.
struct RowRange {
  /// The row at each position; null if that is the position itself.
  const std::uint32_t* listed = nullptr;
  std::size_t at = 0;
  std::size_t end = 0;
  /// They are then given from `end` down.
  bool backwards = false;

  bool empty() const { return at >= end; }
  std::size_t row_at(std::size_t position) const { return listed != nullptr ? listed[position] : position; }
  std::size_t front() const { return row_at(backwards ? end - 1 : at); }
  void pop_front() { backwards ? --end : ++at; }
};

struct SortedRows {
  /// The rows up to `end` that have this cell.
  struct Run {
    std::size_t end;
    Cell cell;
  };

  std::vector<std::uint32_t> rows;
  /// Only for a column of stored text, which then need not be looked up again.
  std::vector<Run> runs;
};

/// Orders `rows` by a column, as SQLite would: NULL, numbers, then text by its bytes. Equal rows keep their
/// order. Only the distinct values are compared, so it takes linear time where those are few.
SortedRows sort_rows(const Table& table, RowRange rows, std::size_t column, bool descending);

}  // namespace zonetrace::trace
