#pragma once

#include "trace/model/model.hpp"
#include "zonetrace/trace.hpp"

// Sums over the scheduler's rows that pass a filter. docs/why.md has their columns.
namespace zonetrace::trace {

Table sched_latency_table(const Model& model, const Filter& filter);
Table cpu_time_table(const Model& model, const Filter& filter);
Table frequency_time_table(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
