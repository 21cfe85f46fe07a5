#pragma once

#include <cstdint>
#include <vector>

#include "trace/sql/row_range.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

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
