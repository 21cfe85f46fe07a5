#pragma once

#include <cstddef>

namespace zonetrace::trace {

/// Work in pieces that are taken in order, prepared on any thread, and committed in the same order.
/// A piece uses its worker's own state until it is prepared, and a slot until it is committed.
class PipelineStages {
 public:
  virtual ~PipelineStages() = default;
  /// False when there are no more pieces. Calls never overlap.
  virtual bool claim(std::size_t worker) = 0;
  virtual void prepare(std::size_t worker, std::size_t slot) = 0;
  /// Calls never overlap.
  virtual void commit(std::size_t slot) = 0;
};

inline std::size_t pipeline_slots(std::size_t workers) { return 4 * workers; }

/// The calling thread is the first worker; each of the others starts only when there is work for it.
/// An exception from a stage stops the rest and is thrown again here.
void run_pipeline(PipelineStages& stages, std::size_t workers);

}  // namespace zonetrace::trace
