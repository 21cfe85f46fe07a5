#pragma once

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// The last step of every load. It completes Model::gaps, and takes its duration from each row that a gap
/// may have changed, so that no analysis or writer has to remember. A second call changes nothing.
void settle_gaps(Model& model);

// Two of its steps. Each sees the gaps so far in Model::gap_index.

/// Where a CPU logs nothing at an end of the trace, and other events show that it was at work.
std::vector<Gap> silent_edges(const Model& model);
/// Makes unknown the sched slices, states and slices that the gaps may have changed.
void invalidate_rows(Model& model);

}  // namespace zonetrace::trace
