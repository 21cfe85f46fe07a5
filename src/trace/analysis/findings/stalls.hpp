#pragma once

#include <vector>

#include "trace/analysis/why/diagnosis/classifier.hpp"

namespace zonetrace::trace {

/// An unbroken sleep of a thread that had work to do.
struct Stall {
  Interval span;
  Diagnosis diagnosis;
  /// The innermost slice, or `none`.
  RowId slice;
};

/// In time order.
struct Stalls {
  std::vector<Stall> waits;
  /// The stretches in which the thread never went back to waiting for work, if they are long enough to feel.
  std::vector<Interval> busy;
};

class StallFinder {
 public:
  explicit StallFinder(Explainer& explainer) : explainer_(explainer), classify_(explainer) {}

  Stalls stalls_of(Utid utid, Interval range);

 private:
  Explainer& explainer_;
  Classifier classify_;
};

}  // namespace zonetrace::trace
