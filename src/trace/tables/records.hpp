#pragma once

#include <span>

#include "trace/tables/schema.hpp"

// How rows get into a table that is declared with TableSchema::of_records(). Readers meet them in any order,
// and only the builder can tell which thread an id meant at the time, so they wait in the model until it
// asks.
namespace zonetrace::trace {

/// The builder fills in the start, the thread and the process. A reader gives the other stored columns.
inline bool is_staged(const ColumnSchema& column) {
  const Role role = column.meaning.role;
  return column.is_stored() && role != Role::start && role != Role::thread && role != Role::process;
}

/// `cells` are those columns, in their order, and text as text. Gives a handle for append_staged_row().
RowId stage_row(Model& model, const TableSchema& table, std::span<const Cell> cells);
void append_staged_row(Model& model, RowId staged, Timestamp ts, Utid utid, Upid upid);

}  // namespace zonetrace::trace
