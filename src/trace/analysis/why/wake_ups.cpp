#include "trace/analysis/why/wake_ups.hpp"

#include "runtime/cpu/words.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Most drivers in drivers/clocksource have the word in their interrupt's name, as do the softirqs TIMER and
/// HRTIMER. Exynos and Tensor chips call theirs mct, MediaTek's clkevt, and Cortex-A9 ones twd.
bool is_timer_interrupt(std::string_view name) {
  const std::string lower = cpu::lower_case(name);
  return contains(lower, "timer") || lower.starts_with("mct") || contains(lower, "_mct") ||
         contains(lower, "-mct") || contains(lower, "clkevt") || lower == "twd";
}

/// Any filter but a range of time leaves some interrupts out.
bool may_have_cut_interrupts(const Model& model) {
  const std::string_view cut = model.fact("cut");
  return contains(cut, "--name") || contains(cut, "--process") || contains(cut, "--thread") ||
         model.fact("scope") == "command";
}

}  // namespace

WakeUps::WakeUps(const Model& model, const RowsByKey& interrupts)
    : model_(model),
      interrupts_(interrupts),
      waking_kind_(model.event_names.find("sched_waking")),
      soft_track_(model.strings.find("softirq")),
      ipi_(model.strings.find("IPI")) {
  if (interrupts.all().empty()) return;
  is_timer_.resize(model.strings.size());
  std::vector<bool> is_classified(model.strings.size());
  const StringId hrtimer_track = model.strings.find("hrtimer");
  bool shows_hard_timers = false;
  Interval shown{model.last_ts(), model.first_ts()};
  for (const RowId slice : interrupts.all()) {
    const StringId name = model.slices.name[slice];
    const StringId track = model.slice_track(slice).name;
    if (!is_classified[name])
      is_timer_[name] = track == hrtimer_track || is_timer_interrupt(model.strings[name]);
    is_classified[name] = true;
    shows_hard_timers = shows_hard_timers || (is_timer_[name] && track != soft_track_);
    shown = {std::min(shown.from, model.slices.ts[slice]), std::max(shown.to, model.slices.ts[slice])};
  }
  // x86's timer is no irq_handler_entry, so one must have been seen. Nor are the interrupts that CPUs send
  // each other, but those leave the waking of a program's threads to a softirq, or come to an idle CPU.
  if (shows_hard_timers && model.has_event("irq_handler_entry") && model.has_event("softirq_entry") &&
      !may_have_cut_interrupts(model))
    all_recorded_ = shown;
}

void WakeUps::explain(std::uint32_t slept_on, RowId sleep, RowId woken, Reason& reason) const {
  constexpr std::int64_t millisecond = 1'000'000;
  const StateColumns& states = model_.states;
  const WakerKind kind = states.waker_kind(woken);
  if (kind == WakerKind::interrupt) {
    reason.circumstance = &circumstances::woken_by_interrupt;
    const RowId event = waking_event(woken);
    if (event == none) return;
    name_interrupt(event, reason);
    // A CPU in deep sleep has no timer of its own, and another sends it the tick.
    const bool is_unnamed = reason.waking_irq == none || reason.waking_irq == ipi_;
    if (is_unnamed && reason.irq_context != Context::soft_irq &&
        looks_timed(slept_on, sleep, event, millisecond))
      reason.timer = Timer::likely;
    return;
  }
  reason.circumstance = &circumstances::woken_by_thread;
  reason.other = states.waker(woken);
  reason.waker_is_foreign = model_.process_of(reason.other) != model_.process_of(states.utid[woken]);
  const Timestamp ts = states.ts[woken];
  reason.unsure = kind == WakerKind::unsure && (ts < all_recorded_.from || ts >= all_recorded_.to);
  // Threads wake each other far more often than timers interrupt them, so this takes a rounder number.
  if (reason.unsure && reason.waker_is_foreign && looks_timed(slept_on, sleep, none, 10 * millisecond)) {
    if (const RowId event = waking_event(woken); event != none && model_.events.cpu[event] == slept_on)
      reason.timer = Timer::likely;
  }
}

/// The event that the waker logged, or `none`. If the thread was still on its CPU then, its state dates from
/// the later sched_wakeup.
RowId WakeUps::waking_event(RowId woken) const {
  // A coarse clock gives thousands of events one time.
  constexpr std::size_t most_tried = 64;
  const EventColumns& events = model_.events;
  const Timestamp ts = model_.states.ts[woken];
  const Utid utid = model_.states.utid[woken];
  const std::size_t last = events.ts.started_by(ts);
  RowId first_then = none;
  for (std::size_t row = last; row-- > 0 && last - row <= most_tried;) {
    if (events.ts[row] < ts && (waking_kind_ == none || first_then == none)) break;
    if (events.target[row] != utid) continue;
    if (events.kind[row] == waking_kind_) return static_cast<RowId>(row);
    if (events.ts[row] < ts) break;
    first_then = static_cast<RowId>(row);
  }
  return waking_kind_ == none ? first_then : none;
}

/// The innermost slice that was open on the event's CPU, or `none`.
RowId WakeUps::interrupt_at(RowId event) const {
  // Those that began and ended within a long softirq lie between.
  constexpr std::size_t most_tried = 32;
  const Rows slices = interrupts_[model_.events.cpu[event]];
  const Timestamp ts = model_.events.ts[event];
  const Context context = model_.events.context[event];
  const std::size_t begun = started_by(slices, model_.slices.ts, ts);
  RowId at_an_edge = none;
  for (std::size_t i = begun; i-- > 0 && begun - i <= most_tried;) {
    const Interval span = reach_of_slice(model_, slices[i]);
    const StringId track = model_.slice_track(slices[i]).name;
    // The flags tell of a hard interrupt that is not recorded, within a soft one that is.
    if (span.to < ts || (context == Context::hard_irq && track == soft_track_)) continue;
    if (span.from < ts) return slices[i];
    // Where times are rounded, the next interrupt may begin in the microsecond of the wake-up.
    if (at_an_edge == none) at_an_edge = slices[i];
  }
  return at_an_edge;
}

void WakeUps::name_interrupt(RowId event, Reason& reason) const {
  const Context context = model_.events.context[event];
  if (is_interrupt(context)) reason.irq_context = context;
  if (const RowId slice = interrupt_at(event); slice != none) {
    reason.waking_irq = model_.slices.name[slice];
    if (is_timer_[reason.waking_irq]) reason.timer = Timer::yes;
    if (!is_interrupt(context))
      reason.irq_context =
          model_.slice_track(slice).name == soft_track_ ? Context::soft_irq : Context::hard_irq;
    return;
  }
  const Utid emitter = model_.events.utid[event];
  const StringId name = emitter == none ? none : model_.threads[emitter].name;
  if (!is_interrupt(context) && name != none && model_.strings[name].starts_with("irq/"))
    reason.waking_irq = name;
}

// A timer fires on the CPU that set it, unless that is idle then (get_nohz_timer_target in
// kernel/sched/core.c). It is set a little before the switch, and fires late by its slack of 50 us and the
// CPU's waking up.
bool WakeUps::looks_timed(std::uint32_t slept_on, RowId sleep, RowId event, std::int64_t unit) const {
  constexpr std::int64_t most_early = 30'000;
  constexpr std::int64_t most_late = 300'000;
  // Devices often answer within this, and one in three would do so at a round time by chance.
  constexpr std::int64_t shortest = 2'500'000;
  const Duration dur = model_.states.dur[sleep];
  if (model_.states.state[sleep] != State::sleeping || !dur.is_known() || slept_on == none) return false;
  if (event != none && model_.events.cpu[event] != slept_on) return false;
  return dur.extent() >= std::max(shortest, unit - most_early) &&
         (dur.extent() - unit + most_early) % unit <= most_early + most_late;
}

}  // namespace zonetrace::trace
