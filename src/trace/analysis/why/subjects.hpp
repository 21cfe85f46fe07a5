#pragma once

#include <string>
#include <vector>

#include "trace/analysis/interval.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::trace {

/// What is to be explained: a slice, or with `none` a stretch of a thread.
struct Subject {
  RowId slice;
  /// The thread that does the work; `none` for an interrupt.
  Utid utid;
  Interval span;
};

struct Subjects {
  /// Slowest first, unless the user listed them.
  std::vector<Subject> list;
  std::vector<std::string> notes;
};

/// Throws Failure.
Subjects subjects_of(const Model& model, const WhyRequest& request);
/// Every slice that passes the filter.
Subjects all_subjects(const Model& model, const Filter& filter);

}  // namespace zonetrace::trace
