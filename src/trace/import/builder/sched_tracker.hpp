#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {

/// The analyses add up the same sched slices, unchecked.
inline void add_cpu_time(std::int64_t& sum, std::int64_t time) {
  if (__builtin_add_overflow(sum, time, &sum)) [[unlikely]] {
    throw Failure(
        "its CPU time adds up to more than 292 years, which is the limit; some of its times are damaged");
  }
}

/// Builds `sched` and `thread_state` from switches and wake-ups. Calls arrive in time order.
class SchedTracker {
 public:
  struct Waker {
    Utid utid = none;
    WakerKind kind = WakerKind::absent;
  };

  SchedTracker(SchedColumns& sched, StateColumns& states) : sched_(sched), states_(states) {}

  void switch_threads(Timestamp ts, CpuId cpu, Utid prev, Utid next, const event::Switch& change) {
    CpuState& here = cpus_[cpu];
    if (here.utid == prev) [[likely]] {
      const std::int64_t length = ts - sched_.ts[here.slice];
      sched_.dur[here.slice] = Duration::exactly(length);
      sched_.end_state[here.slice] = change.prev_state;
      add_cpu_time(threads_[prev].cpu_dur, length);
    } else if (here.utid != none) {
      broken_slices_.push_back(here.slice);
      lose_track(ts, cpu);
    }
    if (change.prev.tid != 0) switch_out(ts, cpu, prev, change);
    begin_slice(ts, cpu, next, change);
  }

  /// The second half of a switch.
  void begin_slice(Timestamp ts, CpuId cpu, Utid next, const event::Switch& change) {
    cpus_[cpu] = {.utid = next, .slice = static_cast<RowId>(sched_.ts.size())};
    sched_.ts.push_back(ts);
    sched_.dur.push_back(Duration::open());
    sched_.cpu.push_back(cpu);
    sched_.utid.push_back(next);
    sched_.end_state.push_back(State::unknown);
    sched_.priority.push_back(change.priority);
    if (change.next.tid != 0) switch_in(ts, cpu, next);
  }

  void wake(Timestamp ts, Utid utid, Waker waker, bool at_waker) {
    ThreadState& thread = threads_[utid];
    const State state = thread.row == none ? State::unknown : states_.state[thread.row];
    if (state == State::running) thread.early_waker = at_waker ? waker : Waker{};
    if (state == State::running) return;
    // The kernel logs a wake-up only for a thread that has gone to sleep. After a second one, it has run
    // unseen.
    const bool again = waits_for_cpu(state) && thread.woken_by[at_waker] && ts > states_.ts[thread.row];
    if (!waits_for_cpu(state) || again) {
      if (!at_waker && !again && thread.early_waker.kind != WakerKind::absent) waker = thread.early_waker;
      enter_state(ts, utid, State::runnable, !again, waker.utid, static_cast<std::uint8_t>(waker.kind));
    }
    thread.woken_by[at_waker] = true;
  }

  void explain_block(Utid utid, StringId function, bool io_wait) {
    const RowId row = threads_[utid].last_sleep;
    if (row == none || !states_.is_blocked(row)) return;
    states_.detail[row] = function;
    states_.detail_kind[row] = static_cast<std::uint8_t>(io_wait ? IoWait::yes : IoWait::no);
  }

  /// Events were lost, so nobody knows how long the thread on this CPU ran.
  void lose_track(Timestamp ts, CpuId cpu) {
    const CpuState lost = std::exchange(cpus_[cpu], {});
    if (lost.utid == none) return;
    sched_.dur[lost.slice] = Duration::at_most(ts - sched_.ts[lost.slice]);
    ThreadState& thread = threads_[lost.utid];
    if (lost.running == none || thread.row != lost.running) return;
    states_.dur[thread.row] = Duration::at_most(ts - states_.ts[thread.row]);
    thread.row = thread.last_sleep = none;
  }

  /// For a thread that no event has mentioned yet, and that is on no CPU.
  void restate(Timestamp ts, Utid utid, State state, Waker waker) {
    if (threads_[utid].row != none) return;
    if (state != State::runnable) waker = {};
    threads_[utid].last_sleep =
        enter_state(ts, utid, state, true, waker.utid, static_cast<std::uint8_t>(waker.kind));
  }

  bool knows_thread_on(CpuId cpu) { return cpus_[cpu].utid != none; }

  /// Adds CPU times to the model's threads and processes, and reports broken chains of switches.
  void finish(Model& model) {
    split_raced_sleeps();
    std::int64_t of_all_threads = 0;
    // The analyses let each CPU's last slice reach to the end.
    for (std::size_t cpu = 0; cpu < cpus_.size(); ++cpu) {
      if (cpus_[cpu].utid != none)
        add_cpu_time(of_all_threads, model.last_ts() - sched_.ts[cpus_[cpu].slice]);
    }
    for (Utid utid = 0; utid < model.threads.size(); ++utid) {
      Thread& thread = model.threads[utid];
      thread.cpu_dur = threads_[utid].cpu_dur;
      add_cpu_time(of_all_threads, thread.cpu_dur);
      if (thread.upid != none) model.processes[thread.upid].cpu_dur += thread.cpu_dur;
    }
    std::ranges::stable_sort(model.gaps, {}, &Gap::from);
    const GapIndex known(model.gaps);
    const auto reach_of = [&](RowId slice) { return model.reach_of(sched_.ts[slice], sched_.dur[slice]); };
    std::erase_if(broken_slices_, [&](RowId slice) {
      return known.first_on(sched_.cpu[slice], reach_of(slice)).has_value();
    });
    const std::int64_t breaks = std::ssize(broken_slices_);
    if (breaks == 0) return;
    if (model.fact("scope") == "command") {
      return model.add_diagnostic(
          {"sched_gaps", breaks, Harm::harmless,
           "the recording followed one command, so other threads are seen only where they met its own"});
    }
    model.add_diagnostic(
        {"sched_gaps", breaks, Harm::answers_may_be_wrong,
         fmt::format("{} a thread left a CPU that another was thought to hold, first at {}; those sched "
                     "slices have no "
                     "duration",
                     text::format_count(breaks, "time"),
                     text::format_timestamp(reach_of(broken_slices_.front()).to)),
         "Switches are missing: record all processes, with a larger buffer (atrace -b KB)."});
  }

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

  void switch_out(Timestamp ts, CpuId cpu, Utid utid, const event::Switch& change) {
    const CpuState& here = cpus_[cpu];
    const bool expected = here.utid == utid;
    ThreadState& thread = threads_[utid];

    if (expected && here.running != thread.row) [[unlikely]] {
      // Clocks of CPUs differ a little, and coarse ones tie: it was seen to arrive elsewhere before it left.
      states_.dur[here.running] = Duration::exactly(states_.dur[here.running].extent());
      return;
    }
    thread.last_sleep = enter_state(ts, utid, change.prev_state, expected);
    if (change.may_be_parked) thread.doubtful_death = expected ? here.slice : none;
  }

  void switch_in(Timestamp ts, CpuId cpu, Utid utid) {
    ThreadState& thread = threads_[utid];
    const Waker early = std::exchange(thread.early_waker, {});
    if (early.kind != WakerKind::absent && thread.row != none) [[unlikely]] {
      if (states_.state[thread.row] == State::sleeping || states_.is_blocked(thread.row)) {
        raced_sleeps_.push_back({thread.row, early});
      }
    }
    const bool is_on_no_cpu = thread.row == none || states_.cpu(thread.row) == none;
    cpus_[cpu].running = enter_state(ts, utid, State::running, is_on_no_cpu, cpu);
  }

  // Only the missing later wake-up shows that the early one counted, and by then other rows follow. So each
  // such row is doubled at the end: a sleep of no length, as the kernel logged it, and then the wait for a
  // CPU.
  void split_raced_sleeps() {
    std::ranges::sort(raced_sleeps_, {}, &RacedSleep::row);
    const auto double_rows = [this](auto& column) {
      std::size_t end = column.size();
      for (std::size_t i = 0; i < raced_sleeps_.size(); ++i) column.push_back(column[0]);
      for (std::size_t shift = raced_sleeps_.size(); shift > 0; --shift) {
        const RowId row = raced_sleeps_[shift - 1].row;
        std::copy_backward(column.begin() + row, column.begin() + end, &column[0] + end + shift);
        end = row + 1;
      }
    };
    double_rows(states_.ts);
    double_rows(states_.dur);
    double_rows(states_.utid);
    double_rows(states_.state);
    double_rows(states_.detail);
    double_rows(states_.detail_kind);
    for (std::size_t shift = 0; shift < raced_sleeps_.size(); ++shift) {
      const auto& [row, waker] = raced_sleeps_[shift];
      states_.dur[row + shift] = Duration::exactly(0);
      states_.state[row + shift + 1] = State::runnable;
      states_.detail[row + shift + 1] = waker.utid;
      states_.detail_kind[row + shift + 1] = static_cast<std::uint8_t>(waker.kind);
    }
  }

  // Unless the change was `seen_coming`, events are missing, and the old state ended at some unknown time.
  RowId enter_state(Timestamp ts, Utid utid, State state, bool seen_coming, std::uint32_t detail = none,
                    std::uint8_t detail_kind = 0) {
    ThreadState& thread = threads_[utid];
    if (const RowId old = thread.row; old != none) {
      const std::int64_t length = ts - states_.ts[old];
      states_.dur[old] = seen_coming ? Duration::exactly(length) : Duration::at_most(length);
      if (thread.doubtful_death) [[unlikely]] {
        states_.state[old] = State::parked;
        if (*thread.doubtful_death != none) sched_.end_state[*thread.doubtful_death] = State::parked;
        thread.doubtful_death.reset();
      }
    }
    thread.row = static_cast<RowId>(states_.ts.size());
    thread.woken_by = {};
    states_.ts.push_back(ts);
    states_.dur.push_back(Duration::open());
    states_.utid.push_back(utid);
    states_.state.push_back(state);
    states_.detail.push_back(detail);
    states_.detail_kind.push_back(detail_kind);
    return thread.row;
  }

  SchedColumns& sched_;
  StateColumns& states_;
  PerId<CpuState> cpus_;
  PerId<ThreadState> threads_;
  std::vector<RacedSleep> raced_sleeps_;
  /// The slices that another thread's switch ended.
  std::vector<RowId> broken_slices_;
};

}  // namespace zonetrace::trace
