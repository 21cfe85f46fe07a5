// Waits for a timer or for another thread.
#include <fmt/core.h>

#include "trace/analysis/why/diagnosis/rule.hpp"
#include "trace/model/contention_marker.hpp"

namespace zonetrace::trace::rules {
namespace {

const Patterns sleep_markers = {"sleep", "Thread.sleep*", "SystemClock.sleep*", "usleep", "nanosleep"};
// art/runtime/monitor.cc and base/mutex.cc; bionic's pthread_mutex.cpp.
const Patterns contention_markers = {"monitor contention with owner *", "Lock contention on *",
                                     "Contending for pthread mutex*"};
const Patterns kernel_locks = {"*rwsem*", "*mutex_lock*", "*mmap_lock*",
                               "down_*",  "__fdget_pos",  "lock_sock*"};

/// Nearly all that ends a program's ordinary sleep from a hard interrupt is a timer: devices mostly wake it
/// from a soft interrupt or a thread, and the GPU's rule has come before.
bool is_likely_timer(const Clue& clue) {
  return clue.reason.timer == Timer::likely ||
         (clue.reason.cause == Cause::sleeping && clue.was_woken_by_interrupt() &&
          clue.reason.waking_irq == none && clue.reason.irq_context != Context::soft_irq);
}

/// Without the driver's events, a reply shows only as a wake-up from another process's pool. A thread that
/// serves calls is also woken like that to be given one.
bool is_likely_reply(const Clue& clue) {
  return clue.reason.cause == Cause::sleeping && !clue.other_is_in_process && clue.other_is(binder_threads) &&
         clue.reason.timer == Timer::no && (clue.slice != none || !clue.serves_calls) &&
         !clue.model.has_event("binder_transaction");
}

}  // namespace

const Rule timed_sleep{
    Diagnosis::timed_sleep,
    [](const Clue& clue) {
      return clue.reason.timer == Timer::yes || is_likely_timer(clue) ||
             clue.is_blocked_in({"msleep*", "usleep_range*"}) ||
             (clue.may_be_asleep() && !clue.other_is_in_process && clue.is_inside(sleep_markers));
    },
    [](const Evidence& e) {
      const bool is_sure =
          e.clue.reason.timer == Timer::yes || !is_likely_timer(e.clue) || e.clue.is_inside(sleep_markers);
      return fmt::format("slept for {}{}{}, until {}", e.time, e.place(sleep_markers), e.kernel_function(),
                         is_sure ? "a timer ran out" : "an interrupt that was most likely a timer's");
    },
    "Remove the sleep, or the wait that times out; post the rest of the work for later in its place."};

const Rule lock{
    Diagnosis::lock,
    [](const Clue& clue) {
      // A thread that frees a sibling from an uninterruptible wait held something in the kernel, such as the
      // lock of their address space.
      return clue.reason.link == Link::lock || (clue.may_be_asleep() && clue.is_inside(contention_markers)) ||
             clue.is_blocked_in(kernel_locks) ||
             (clue.reason.cause == Cause::blocked && clue.reason.function == none &&
              clue.other_is_in_process && clue.model.process_of(clue.other) != none);
    },
    [](const Evidence& e) {
      const RowId slice = e.clue.enclosing({"monitor contention with owner *"});
      const Model& m = e.clue.model;
      const auto marker =
          slice == none ? std::nullopt : parse_contention_marker(m.strings[m.slices.name[slice]]);
      const auto in_code = [&](const CodePlace ContentionMarker::*side) {
        return marker && !((*marker).*side).method.empty() ? " in " + ((*marker).*side).in_words() : "";
      };
      const std::string blocked = in_code(&ContentionMarker::blocked);
      return fmt::format(
          "waited {}{} for a lock{}{}{}", e.time, blocked.empty() ? e.place(contention_markers) : blocked,
          e.clue.reason.cause == Cause::blocked ? " in the kernel" : "", e.kernel_function(),
          e.clue.other == none ? ""
                               : (e.clue.reason.function == none ? " held by " : ", held by ") +
                                     e.other_thread() + in_code(&ContentionMarker::owner));
    },
    "Have the owner hold the lock for less time, and not while it waits for anything, or do without the lock "
    "on this "
    "thread."};

const Rule binder{Diagnosis::binder,
                  [](const Clue& clue) {
                    return clue.reason.link == Link::binder || clue.is_blocked_in({"binder_*"}) ||
                           (clue.may_be_asleep() && clue.is_inside({"AIDL::*lient", "HIDL::*::client"})) ||
                           is_likely_reply(clue);
                  },
                  [](const Evidence& e) {
                    return fmt::format("waited {}{} for a binder call{} to {}", e.time,
                                       e.place({"AIDL::*", "HIDL::*"}),
                                       e.call_name.empty() ? "" : " (" + e.call_name + ")", e.other_thread());
                  },
                  "Make the call from a background thread, or make it once and keep the answer."};

const Rule other_thread{
    Diagnosis::other_thread,
    [](const Clue& clue) {
      // Without flags, an interrupt looks like the stranger that it happened to land on.
      return clue.reason.is_asleep() && clue.other != none &&
             (clue.other_is_in_process || !clue.reason.unsure);
    },
    [](const Evidence& e) { return fmt::format("waited {}{} for {}", e.time, e.place(), e.other_thread()); },
    "Speed up that thread's work or start it earlier, or take its result later and do not wait."};

const Rule unknown{
    Diagnosis::unknown, nullptr,
    [](const Evidence& e) {
      const Cause cause = e.clue.reason.cause;
      const std::string_view what = cause == Cause::unknown           ? "spent"
                                    : cause == Cause::waiting_for_cpu ? "waited to run for"
                                    : cause == Cause::sleeping        ? "slept for"
                                                                      : "was blocked in the kernel for";
      return fmt::format("{} {}{}, and the trace does not say {} ({})", what, e.time, e.place(),
                         cause == Cause::unknown ? "on what" : "why", describe(e.clue.model, e.clue.reason));
    },
    "Record again with the scheduler's events, interrupts and clocks (sched irq freq), and with none lost."};

}  // namespace zonetrace::trace::rules
