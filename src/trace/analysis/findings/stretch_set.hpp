#pragma once

#include <map>

#include "trace/model/interval.hpp"

namespace zonetrace::trace {

/// A union of intervals.
class StretchSet {
 public:
  void add(Interval span) {
    if (span.length() == 0) return;
    for (auto at = starts_by_end_.lower_bound(span.from); at != starts_by_end_.end() && at->second <= span.to;
         at = starts_by_end_.erase(at))
      span = {std::min(span.from, at->second), std::max(span.to, at->first)};
    starts_by_end_[span.to] = span.from;
  }

  /// Calls `visit(part)` for each part of `span` that is not in the set.
  template <class Visit>
  void for_each_outside(Interval span, Visit visit) const {
    for (auto at = starts_by_end_.upper_bound(span.from); at != starts_by_end_.end() && at->second < span.to;
         ++at) {
      if (at->second > span.from) visit(Interval{span.from, at->second});
      span.from = at->first;
    }
    if (span.length() > 0) visit(span);
  }

  bool contains(Timestamp ts) const {
    const auto at = starts_by_end_.upper_bound(ts);
    return at != starts_by_end_.end() && at->second <= ts;
  }
  bool overlaps(Interval span) const {
    const auto at = starts_by_end_.upper_bound(span.from);
    return at != starts_by_end_.end() && at->second < span.to;
  }

 private:
  std::map<Timestamp, Timestamp> starts_by_end_;
};

}  // namespace zonetrace::trace
