#pragma once

#include <cstddef>
#include <functional>

namespace zonetrace::trace {

/// Work in pieces that are taken in order, prepared on any thread, and committed in the same order.
/// A piece uses its worker's own state until it is prepared, and a slot until it is committed.
struct PipelineStages {
  /// False when there are no more pieces. Calls never overlap.
  std::function<bool(std::size_t worker)> claim;
  std::function<void(std::size_t worker, std::size_t slot)> prepare;
  /// Calls never overlap.
  std::function<void(std::size_t slot)> commit;
};

inline std::size_t pipeline_slots(std::size_t workers) { return 4 * workers; }

/// The calling thread is the first worker; each of the others starts only when there is work for it.
/// An exception from a stage stops the rest and is thrown again here.
void run_pipeline(const PipelineStages& stages, std::size_t workers);

}  // namespace zonetrace::trace
