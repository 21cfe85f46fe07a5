#pragma once

#include <algorithm>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Half-open.
struct Interval {
  Timestamp from = 0;
  Timestamp to = 0;

  std::int64_t length() const { return std::max<std::int64_t>(to - from, 0); }
  Interval within(Interval other) const { return {std::max(from, other.from), std::min(to, other.to)}; }
};

/// Not idle, and followed all through the trace.
inline bool is_measured(const Thread& thread) { return !thread.idle && !thread.glimpsed; }

inline std::size_t cpu_slots(const Model& m) { return m.cpus.empty() ? 0 : m.cpus.back().id + 1U; }

/// As far as a row may reach: one that never ended reaches to the end of the trace.
inline Interval reach_of(const Model& m, Timestamp ts, Duration dur) {
  return {ts, dur.is_open() ? m.last_ts() : ts + dur.extent()};
}

inline Interval reach_of_slice(const Model& m, RowId slice) {
  return reach_of(m, m.slices.ts[slice], m.slices.dur[slice]);
}

/// The slice's thread. For one of a whole process, the thread that ended or began it; `none` for an
/// interrupt.
inline Utid worker_of(const Model& m, RowId slice) {
  return m.lane_of(slice).utid != none ? m.lane_of(slice).utid : m.async_threads.find(slice);
}

/// A CPU's last stay has no duration, but may be the longest: it reaches to the end of the trace. If its
/// thread is seen after the CPU's last event, that CPU's events stopped early, and the stay with them.
class KnownStays {
 public:
  explicit KnownStays(const Model& m) : model_(m), cpu_last_ts_(cpu_slots(m)) {
    for (std::size_t row = 0; row < m.events.ts.size(); ++row)
      cpu_last_ts_[m.events.cpu[row]] = m.events.ts[row];
  }

  /// Empty for a stay that ended in a gap.
  Interval operator[](RowId row) const {
    const Timestamp ts = model_.sched.ts[row];
    const Duration dur = model_.sched.dur[row];
    if (!dur.is_open()) return {ts, ts + (dur.is_known() ? dur.extent() : 0)};
    const Timestamp last_event = cpu_last_ts_[model_.sched.cpu[row]];
    return {ts, model_.threads[model_.sched.utid[row]].last_ts > last_event ? last_event : model_.last_ts()};
  }

 private:
  const Model& model_;
  std::vector<Timestamp> cpu_last_ts_;
};

}  // namespace zonetrace::trace
