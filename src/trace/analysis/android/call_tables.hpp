#pragma once

#include "trace/analysis/android/roles.hpp"
#include "trace/analysis/calls/wait_costs.hpp"
#include "trace/tables/schema.hpp"
#include "zonetrace/trace.hpp"

// The tables of binder calls and of waits for locks, and their rankings.
namespace zonetrace::trace {

/// Puts the main and render threads of processes that draw first, then the other main threads, and keeps the
/// order within each. A daemon's long poll would top a plain ranking.
void put_felt_costs_first(const Model& model, const Roles& roles, std::vector<WaitCost>& costs);

TableSchema binder_call_schema();
TableSchema binder_stats_schema();
TableSchema lock_wait_schema();
TableSchema lock_stats_schema();
Table binder_calls_table(const Model& model, const Filter& filter);
Table binder_stats_table(const Model& model, const Filter& filter);
Table lock_waits_table(const Model& model, const Filter& filter);
Table lock_stats_table(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
