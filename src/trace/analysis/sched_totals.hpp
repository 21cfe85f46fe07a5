#pragma once

#include "trace/tables/schema.hpp"
#include "zonetrace/trace.hpp"

// Sums over the scheduler's rows that pass a filter.
namespace zonetrace::trace {

TableSchema sched_latency_schema();
Table sched_latency_table(const Model& model, const Filter& filter);
TableSchema cpu_time_schema();
Table cpu_time_table(const Model& model, const Filter& filter);
TableSchema frequency_time_schema();
Table frequency_time_table(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
