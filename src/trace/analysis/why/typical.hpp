#pragma once

#include <map>
#include <tuple>

#include "trace/analysis/why/explainer.hpp"
#include "trace/analysis/why/subjects.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::trace {

/// Compares slices with the typical instance of their name.
class TypicalInstances {
 public:
  explicit TypicalInstances(Explainer& explainer);

  Table compare(const Subjects& subjects);

 private:
  /// Instances are alike if they have one base name and one process or, where that is unknown, one thread.
  using Family = std::tuple<std::uint32_t, Upid, Utid>;
  struct Typical {
    std::vector<RowId> instances;
    /// Those of the instance of median duration, which is worked out on first use.
    RowId slice = none;
    std::vector<Share> shares;
  };

  Family family_of(RowId slice) const;
  /// Null if it has too few of its kind.
  const Typical* typical_for(RowId slice);

  Explainer& explainer_;
  std::map<Family, Typical> families_;
};

}  // namespace zonetrace::trace
