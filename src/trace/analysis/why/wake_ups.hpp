#pragma once

#include <vector>

#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/reason.hpp"

namespace zonetrace::trace {

/// Says what ended a sleep: a thread, a timer or another interrupt, and how sure that is.
class WakeUps {
 public:
  /// `interrupts` are the finished irq, softirq and hrtimer slices of each CPU, and must outlive this.
  WakeUps(const Model& model, const RowsByKey& interrupts);

  /// `sleep` and `woken` are successive states of a thread, and the second has a waker. The thread fell
  /// asleep on `slept_on`, which may be `none`.
  void explain(std::uint32_t slept_on, RowId sleep, RowId woken, Reason& reason) const;

 private:
  RowId waking_event(RowId woken) const;
  RowId interrupt_at(RowId event) const;
  void name_interrupt(RowId event, Reason& reason) const;
  bool looks_timed(std::uint32_t slept_on, RowId sleep, RowId event, std::int64_t unit) const;

  const Model& model_;
  const RowsByKey& interrupts_;
  const StringId waking_kind_;
  const StringId soft_track_;
  const StringId ipi_;
  /// By a slice's name. Empty if there are no interrupts.
  std::vector<bool> is_timer_;
  /// While every interrupt that can wake a thread was recorded.
  Interval all_recorded_;
};

}  // namespace zonetrace::trace
