#pragma once

#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// When a CPU logged, by rows of `event`.
struct CpuCoverage {
  RowId first = none;
  RowId last = none;
};

/// By CPU number. It reads only as much of the trace's two ends as it must.
std::vector<CpuCoverage> cpu_coverage(const Model& model);

/// What a recorder says that it lost at the ends of a trace, without saying how much.
struct LostEdges {
  /// A ring buffer overwrote its oldest events.
  bool start = false;
  /// A buffer was full, or the file is cut off and its CPUs are not stored in one time order.
  bool end = false;
  /// With `end`: whole CPUs may be missing.
  bool whole_cpus = false;
};

/// Adds a gap for each CPU from the trace's start to its first event, or from its last one to the end.
void add_edge_gaps(Model& model, LostEdges lost);

}  // namespace zonetrace::trace
