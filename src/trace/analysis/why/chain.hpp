#pragma once

#include <vector>

#include "trace/analysis/why/explainer.hpp"
#include "trace/analysis/why/subjects.hpp"

namespace zonetrace::trace {

/// The time of one thread that went to one cause and one other thread.
struct ChainStep {
  Utid utid;
  /// In time order, and within those of the step before.
  std::vector<Interval> spans;
  std::int64_t dur;
  Share largest;
  /// The trace does not prove this step, or one before it.
  bool unsure;
};

/// From the subject's thread, along the threads that it waited for, to the work that held it up.
std::vector<ChainStep> chain_of(Explainer& explainer, const Subject& subject);

}  // namespace zonetrace::trace
