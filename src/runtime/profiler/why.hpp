#pragma once

#include <optional>

#include "runtime/profiler/node.hpp"

// Measuring what became of a zone's time, for ZoneDetail::why.
namespace zonetrace::zones::why {

void begin(Node& node);
bool is_measuring(const Node& node);
/// Adds what was used since begin() or resume(). The thread's counts mean nothing while another stack runs.
void pause(Node& node);
void resume(Node& node);
/// Counts the call, which is paused by now.
void end(Node& node);
/// Leaves the open call out.
void drop(Node& node);
void clear(Node& node);

/// For any thread. Empty until a call has ended.
std::optional<profiles::Usage> sums(const Node& node);

}  // namespace zonetrace::zones::why
