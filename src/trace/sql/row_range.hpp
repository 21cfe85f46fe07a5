#pragma once

#include <cstddef>
#include <cstdint>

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

}  // namespace zonetrace::trace
