#pragma once

#include "trace/analysis/rows_by_key.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Finds the rows that may have given values in some columns. SQLite checks each row again, so a
/// collision costs time and nothing else. Rows stay in their own order, and so in time order.
class HashIndex {
 public:
  HashIndex(const Table& table, std::span<const std::size_t> columns);

  /// `values` has one for each column, and no NULL.
  Rows find(std::span<const Cell> values) const;

 private:
  std::size_t mask_;
  RowsByKey buckets_;
};

}  // namespace zonetrace::trace
