#pragma once

#include <map>
#include <vector>

#include "trace/analysis/interval.hpp"
#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/reason.hpp"

namespace zonetrace::trace {

/// Lasts until the next one starts.
struct Stretch {
  Timestamp ts;
  Reason reason;
  /// While running; 0 if unknown.
  std::uint32_t khz = 0;
  /// In the rest of a wait through very many sched slices, their CPU; holders_of() then has the reasons. A
  /// thousand threads that wait for each other would otherwise have a million stretches.
  std::uint32_t contended_cpu = none;
};

/// Turns a thread's states into reasons, by looking at what its CPUs and its wakers did.
class StateReasons {
 public:
  explicit StateReasons(const Model& model);

  /// Covers the whole trace.
  void stretches_of(Utid utid, std::vector<Stretch>& out) const;
  /// For a part of a stretch with a `contended_cpu`. The first may start before it.
  std::vector<Stretch> holders_of(std::uint32_t cpu, Interval part) const;
  /// How many sched slices of the CPU have begun by then.
  std::size_t switches_by(std::uint32_t cpu, Timestamp ts) const {
    return started_by(sched_[cpu], model_.sched.ts, ts);
  }

 private:
  void add_own_work(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const;
  void add_running(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const;
  void add_waiting(Interval span, RowId earlier, RowId row, RowId next, std::vector<Stretch>& out) const;
  void add_queued(Interval span, std::uint32_t cpu, std::vector<Stretch>& out) const;
  void add_unseen(Interval span, Utid utid, Reason reason, std::vector<Stretch>& out) const;
  void find_resumed_runs();
  bool awaits_work(RowId row) const;
  bool has_lost_its_reason(RowId row) const;
  void add_holders(Interval span, std::uint32_t cpu, std::size_t next, std::vector<Stretch>& out) const;
  Reason waiting_for(std::uint32_t cpu) const;
  Reason holder_in(RowId row, Interval span, Reason reason) const;
  Reason sleep_reason(RowId row, RowId next) const;
  Reason before_first_state(Rows states) const;

  const Model& model_;
  RowsByKey states_;
  RowsByKey sched_;
  RowsByKey idle_sched_;
  RowsByKey frequencies_;
  RowsByKey binder_calls_;
  RowsByKey work_items_;
  RowsByKey interrupts_;
  /// For a binder call, the slice that handles it.
  FlatMap<RowId> handlers_;
  /// By thread and start, the CPU and the end of a run that was under way where a gap ended.
  std::map<std::pair<Utid, Timestamp>, std::pair<std::uint32_t, Timestamp>> resumed_runs_;
  /// For each CPU, the first one of its class and cluster.
  std::vector<std::uint32_t> alike_;
  const bool logs_reasons_;
};

}  // namespace zonetrace::trace
