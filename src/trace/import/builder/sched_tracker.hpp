#pragma once

#include <array>

#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"

namespace zonetrace::trace {

/// Builds `sched` and `thread_state` from switches and wake-ups. Calls arrive in time order.
class SchedTracker {
 public:
  struct Waker {
    Utid utid = none;
    WakerKind kind = WakerKind::absent;
  };

  SchedTracker(SchedColumns& sched, StateColumns& states) : sched_(sched), states_(states) {}

  void switch_threads(Timestamp ts, CpuId cpu, Utid prev, Utid next, const event::Switch& change);
  /// The second half of a switch.
  void begin_slice(Timestamp ts, CpuId cpu, Utid next, const event::Switch& change);
  void wake(Timestamp ts, Utid utid, Waker waker, bool at_waker);
  void explain_block(Utid utid, StringId function, bool io_wait);
  /// Events were lost, so nobody knows how long the thread on this CPU ran.
  void lose_track(Timestamp ts, CpuId cpu);

  /// For a thread that no event has mentioned yet, and that is on no CPU.
  void restate(Timestamp ts, Utid utid, State state, Waker waker);

  bool knows_thread_on(CpuId cpu) { return cpus_[cpu].utid != none; }

  /// Adds CPU times to the model's threads and processes, and reports broken chains of switches.
  void finish(Model& model);

 private:
  struct CpuState {
    Utid utid = none;
    RowId slice = none;
    RowId running = none;
  };

  struct ThreadState {
    RowId row = none;
    RowId last_sleep = none;
    /// Set while its state is "dead" in a spelling that may mean "parked": the slice that ended so, if known.
    std::optional<RowId> doubtful_death;
    /// Woke it while it was still on its way off the CPU.
    Waker early_waker;
    /// Whether the wait that it is in has had its `sched_wakeup`, and its `sched_waking`.
    std::array<bool, 2> woken_by{};
    std::int64_t cpu_dur = 0;
  };

  /// A sleep that was over before it began.
  struct RacedSleep {
    RowId row;
    Waker waker;
  };

  void switch_out(Timestamp ts, CpuId cpu, Utid utid, const event::Switch& change);
  void switch_in(Timestamp ts, CpuId cpu, Utid utid);
  void split_raced_sleeps();
  RowId enter_state(Timestamp ts, Utid utid, State state, bool seen_coming, std::uint32_t detail = none,
                    std::uint8_t detail_kind = 0);

  SchedColumns& sched_;
  StateColumns& states_;
  PerId<CpuState> cpus_;
  PerId<ThreadState> threads_;
  std::vector<RacedSleep> raced_sleeps_;
  /// The slices that another thread's switch ended.
  std::vector<RowId> broken_slices_;
};

}  // namespace zonetrace::trace
