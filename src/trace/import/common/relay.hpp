#pragma once

#include <cstddef>
#include <functional>

namespace zonetrace::trace {

/// Two stages that are each serial, side by side: a new thread fills a ring of slots until `fill` gives
/// false, and the caller drains them in order. An exception from either stops both and is thrown again here.
/// run_pipeline() could do the same, but it wakes a thread for each piece, and so takes more CPU time.
/// There are at least two slots. With one worker, or no thread to be had, the caller does both in turn.
void run_relay(std::size_t workers, std::size_t slots, const std::function<bool(std::size_t slot)>& fill,
               const std::function<void(std::size_t slot)>& drain);

}  // namespace zonetrace::trace
