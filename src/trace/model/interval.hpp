#pragma once

#include <algorithm>
#include <cstdint>

#include "trace/model/time_column.hpp"

namespace zonetrace::trace {

/// Half-open.
struct Interval {
  Timestamp from = 0;
  Timestamp to = 0;

  bool operator==(const Interval&) const = default;

  std::int64_t length() const { return std::max<std::int64_t>(to - from, 0); }
  Interval within(Interval other) const { return {std::max(from, other.from), std::min(to, other.to)}; }
  bool overlaps(Interval other) const { return within(other).length() > 0; }
};

}  // namespace zonetrace::trace
