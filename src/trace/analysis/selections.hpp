#pragma once

#include <memory>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/tables.hpp"

// What the filters mean for each table. Rows come back in their own order.
namespace zonetrace::trace {

std::vector<RowId> select_processes(Selector& selector);
std::vector<RowId> select_threads(Selector& selector);
std::vector<RowId> select_events(Selector& selector);
std::vector<RowId> select_sched(Selector& selector);
std::vector<RowId> select_states(Selector& selector);
std::vector<RowId> select_slices(Selector& selector);
std::vector<RowId> select_slice_details(Selector& selector);
std::vector<RowId> select_flows(Selector& selector);
std::vector<RowId> select_counters(Selector& selector);
/// A name matches any function on the stack.
std::vector<RowId> select_samples(Selector& selector);
std::vector<RowId> select_cpus(Selector& selector);
std::vector<RowId> select_gaps(Selector& selector);

/// The table's rows that pass, with the notes that explain them.
Table filtered_table(const std::shared_ptr<const Model>& model, const TableKind& kind, const Filter& filter);

}  // namespace zonetrace::trace
