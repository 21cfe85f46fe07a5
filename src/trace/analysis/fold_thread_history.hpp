#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// What fold_slices() needs of the scheduler's events.
class ThreadHistories {
 public:
  explicit ThreadHistories(const Model& model);

  /// When the thread died, or else the trace's end.
  Timestamp end_of(Utid utid) const;
  /// Empty if the trace has no states of the thread.
  std::optional<std::int64_t> time_waiting_for_cpu(Utid utid, Timestamp from, Timestamp to) const;

 private:
  struct Wait {
    Timestamp end;
    /// With all earlier waits of the thread.
    std::int64_t sum;
  };
  struct History {
    bool has_states = false;
    std::optional<Timestamp> death;
    std::vector<Wait> waits;

    std::int64_t waited_until(Timestamp ts) const;
  };

  Timestamp trace_end_;
  std::vector<History> threads_;
};

}  // namespace zonetrace::trace
