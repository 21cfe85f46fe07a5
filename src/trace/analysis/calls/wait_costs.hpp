#pragma once

#include <span>
#include <string>
#include <vector>

#include "trace/analysis/calls/binder_calls.hpp"
#include "trace/analysis/calls/lock_waits.hpp"

namespace zonetrace::trace {

/// What one thread lost to one binder method, or to one lock at one place.
struct WaitCost {
  Utid utid = none;
  /// The call's name, or the base name of the lock's marker.
  std::string name;
  std::int64_t count = 0;
  std::int64_t total_dur = 0;
  std::int64_t max_dur = 0;
  /// The longest, as an index into BinderCalls::all() or into the lock waits.
  std::uint32_t longest = none;
};

/// The time for which the caller certainly waited.
Interval known_wait_of(const Model& model, const BinderCall& call);

/// Whether a call's name is no more than its code, if that.
bool is_unnamed_call(std::string_view name);
/// "IWindowSession::relayout in system_server", or "a call to system_server (transaction code 7)".
std::string call_in_words(const BinderCalls& calls, const BinderCall& call);

// `chosen` are indexes, and the results are costliest first.

/// Grouped by thread, name and the server's process. One-way calls are left out.
std::vector<WaitCost> binder_costs(const BinderCalls& calls, Rows chosen);
std::vector<WaitCost> lock_costs(const Model& model, std::span<const LockWait> waits, Rows chosen);

}  // namespace zonetrace::trace
