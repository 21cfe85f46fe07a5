#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

struct ClockOffset {
  /// What to add to a time of the trace.
  std::int64_t ahead = 0;
  /// How far that may be off.
  std::int64_t error = 0;
};

/// The clocks that a trace is tied to, by the names of the fact `clock`: `boot`, `mono`, `mono_raw` and
/// `realtime`.
using ClockOffsets = std::map<std::string, ClockOffset, std::less<>>;

/// From its own clock, its snapshots and its sync markers.
ClockOffsets clock_offsets(const Model& model);

}  // namespace zonetrace::trace
