#pragma once

#include <string>
#include <vector>

#include "trace/analysis/interval.hpp"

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

}  // namespace zonetrace::trace
