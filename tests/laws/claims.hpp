#pragma once

#include <functional>
#include <string>
#include <vector>

#include "trace/analysis/analyses.hpp"

namespace zonetrace::test {

/// Everything that a trace asserts: its slices, its threads' states, and the rows of every analysis.
class Assertions {
 public:
  /// With `in_full`, also the rows that an analysis would leave out as less important.
  Assertions(const Trace& trace, bool in_full);

  /// Says if what happened in this time, on that thread or in that process, is all there.
  using IsKept = std::function<bool(trace::Interval span, const Value& tid, const Value& pid)>;

  /// How `part`, which was made from this trace, breaks the laws; one line for each row.
  std::vector<std::string> broken_by(const Assertions& part, const IsKept& is_kept) const;

  struct Source {
    std::string_view name;
    trace::Claims claims;
    Table table;
  };

 private:
  Trace trace_;
  std::vector<Source> sources_;
};

}  // namespace zonetrace::test
