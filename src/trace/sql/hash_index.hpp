#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Finds the rows that may have given values in some columns. SQLite checks each row again, so a
/// collision costs time and nothing else. Rows stay in their own order, and so in time order.
class HashIndex {
 public:
  HashIndex(const Table& table, std::span<const std::size_t> columns);

  /// `values` has one for each column, and no NULL.
  std::span<const std::uint32_t> find(std::span<const Cell> values) const;

 private:
  std::vector<std::uint32_t> bucket_starts_;
  std::vector<std::uint32_t> rows_;
  std::size_t mask_;
};

}  // namespace zonetrace::trace
