#pragma once

#include <deque>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/import/function_graph/graph_lines.hpp"

namespace zonetrace::trace::function_graph {

/// A row of `event` to be, whose time is still as it was printed, or `no_time`.
struct Step {
  Event event;
  /// On an exit.
  std::int64_t duration = no_duration;
  std::uint32_t indent = 0;
  /// How many calls end here, which place_calls() works out.
  std::uint32_t closes = 0;
};

/// Times are printed in whole microseconds or not at all, and durations in nanoseconds. This puts each call
/// at the earliest time, not before its printed one, at which all calls nest and keep their durations.
/// It adds an exit for each call that only the indentation shows to have ended.
std::vector<Event> place_calls(std::deque<Step> steps, std::uint16_t exit_kind);

}  // namespace zonetrace::trace::function_graph
