#pragma once

#include "trace/analysis/profile_filter.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Adds up a trace's slices by their chains of base names. Only time within the filter's range counts.
/// A part of fold_trace(). Throws Failure.
LoadedProfile fold_slices(const Model& model, const ProfileFilter& filter);

}  // namespace zonetrace::trace
