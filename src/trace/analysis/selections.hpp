#pragma once

#include <memory>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::trace {

/// The rows that pass, in their own order. The roles of the table's columns say what each filter means for
/// it.
std::vector<RowId> select_rows(const TableSchema& table, Selector& selector);

inline std::vector<RowId> select_rows(std::string_view table, Selector& selector) {
  return select_rows(*find_model_table(table), selector);
}
inline std::vector<RowId> select_threads(Selector& selector) { return select_rows("thread", selector); }
inline std::vector<RowId> select_sched(Selector& selector) { return select_rows("sched", selector); }
inline std::vector<RowId> select_states(Selector& selector) { return select_rows("thread_state", selector); }
inline std::vector<RowId> select_slices(Selector& selector) { return select_rows("slice", selector); }
inline std::vector<RowId> select_samples(Selector& selector) { return select_rows("sample", selector); }
inline std::vector<RowId> select_cpus(Selector& selector) { return select_rows("cpu", selector); }

/// The same as a Table, with the notes that explain it.
Table filtered_table(const std::shared_ptr<const Model>& model, const TableSchema& schema,
                     const Filter& filter);

}  // namespace zonetrace::trace
