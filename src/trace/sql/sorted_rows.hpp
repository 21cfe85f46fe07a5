#pragma once

#include <cstdint>
#include <vector>

#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Orders `rows` by a column, as SQLite would: NULL, numbers, then text by its bytes. Equal rows keep their
/// order. Only the distinct values are compared, so it takes linear time where those are few.
void sort_rows(const Table& table, std::size_t column, bool descending, std::vector<std::uint32_t>& rows);

}  // namespace zonetrace::trace
