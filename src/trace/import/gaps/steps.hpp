#pragma once

#include <vector>

#include "trace/model/model.hpp"

// The steps of settle_gaps(). Each sees the gaps so far in Model::gap_index.
namespace zonetrace::trace::gaps {

/// From the event before each of the recorder's marks to the next one on its CPU.
std::vector<Gap> marked_gaps(const Model& model);

/// True if the trace follows only some threads, so that the others come and go unseen.
bool follows_some_threads(const Model& model);

/// Where a thread left a CPU that another was thought to hold.
std::vector<Gap> missing_switches(const Model& model);

/// Where a CPU logs nothing at an end of the trace, and other events show that it was at work.
std::vector<Gap> silent_edges(const Model& model);

/// Makes unknown the sched slices, states and slices that the gaps may have changed.
void invalidate_rows(Model& model);

}  // namespace zonetrace::trace::gaps
