#include "trace/tables/records.hpp"

#include "trace/model/failure.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace {

RowId stage_row(Model& model, const TableSchema& table, std::span<const Cell> cells) {
  std::vector<std::int64_t>& staged = model.staged_cells;
  if (staged.size() >= none)
    throw Failure("it has more than 4,000,000,000 cells of logs and the like, which is the limit");
  const auto handle = static_cast<RowId>(staged.size());
  staged.push_back(&table - model_tables().data());
  for (std::size_t next = 0; const ColumnSchema& column : table.columns()) {
    if (!is_staged(column)) continue;
    const Cell& cell = cells[next++];
    const auto* text = std::get_if<std::string_view>(&cell);
    const auto* number = std::get_if<std::int64_t>(&cell);
    staged.push_back(text != nullptr     ? model.strings.intern(*text)
                     : number != nullptr ? *number
                                         : column.meaning.null());
  }
  return handle;
}

void append_staged_row(Model& model, RowId staged, Timestamp ts, Utid utid, Upid upid) {
  const TableSchema& table = model_tables()[static_cast<std::size_t>(model.staged_cells[staged])];
  const std::size_t row = table.row_count(model);
  for (const ColumnSchema& column : table.columns()) {
    const Role role = column.meaning.role;
    if (is_staged(column) && column.meaning.is_free_text()) {
      column.put(model, row, model.strings.read_locked(static_cast<StringId>(model.staged_cells[++staged])));
    } else if (is_staged(column)) {
      column.put(model, row, model.staged_cells[++staged]);
    } else if (column.is_stored()) {
      column.put(model, row, role == Role::start ? ts : number_of(role == Role::thread ? utid : upid));
    }
  }
}

}  // namespace zonetrace::trace
