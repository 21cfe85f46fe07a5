#pragma once

#include <vector>

#include "trace/model/contention_marker.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// A wait for a lock, as Android's markers show it.
struct LockWait {
  /// The outermost of its markers, and what that says.
  RowId slice = none;
  ContentionMarker marker;
  Utid utid = none;
  /// The kernel's id, or 0 if that is unknown. It may be known of a thread that the trace does not have.
  std::int32_t owner_tid = 0;
  Utid owner = none;
};

/// In time order, from one pass over the slices.
std::vector<LockWait> find_lock_waits(const Model& model);

/// The marker's name for the owner, or else its thread's. Empty if there is neither.
std::string_view owner_name_of(const Model& model, const LockWait& wait);

}  // namespace zonetrace::trace
