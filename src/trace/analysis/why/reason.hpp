#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

enum class Cause : std::uint8_t { running, waiting_for_cpu, sleeping, io, blocked, unknown };
inline constexpr std::string_view cause_names[] = {"running", "waiting_for_cpu", "sleeping",
                                                   "io",      "blocked",         "unknown"};
inline std::string_view name_of(Cause cause) { return cause_names[static_cast<std::size_t>(cause)]; }

/// What the trace says of a cause. Each is declared once with its words, and is known by its address.
struct Circumstance {
  std::string_view words;
};

namespace circumstances {
inline constexpr Circumstance on_cpu{"on a CPU"};
inline constexpr Circumstance in_interrupt{"an interrupt handler"};
inline constexpr Circumstance cpu_held{"held by "};
inline constexpr Circumstance cpu_idle{"wake-up latency: the CPU was idle"};
inline constexpr Circumstance passed_over{
    "the CPU that it left or went to was idle: it was queued on another, or its quota was spent"};
inline constexpr Circumstance cpu_unknown{"the trace does not show who held the CPU"};
inline constexpr Circumstance woken_by_thread{"woken by "};
inline constexpr Circumstance woken_by_interrupt{"woken by an interrupt"};
inline constexpr Circumstance woken_in_gap{"its wake-up may be among the missing events"};
inline constexpr Circumstance waker_unknown{"no wake-up recorded; enable sched_waking"};
inline constexpr Circumstance never_woken{"not woken before the trace ends"};
inline constexpr Circumstance awaiting_work{"an idle kernel worker, which had not been given its work yet"};
inline constexpr Circumstance stopped{"stopped by a signal or a debugger"};
inline constexpr Circumstance no_switches{"no scheduler events for it; record with 'atrace sched'"};
inline constexpr Circumstance not_yet_seen{"before its first scheduler event; start recording earlier"};
inline constexpr Circumstance not_yet_woken{
    "asleep or blocked since before the trace; start recording earlier"};
inline constexpr Circumstance not_yet_created{"the thread did not exist yet"};
inline constexpr Circumstance events_lost{"events are missing here; the summary says why"};
inline constexpr Circumstance blocked_until_gap{
    "blocked or waiting for I/O; the event that says which is missing"};
inline constexpr Circumstance end_unknown{
    "its end is not in the trace, so nor is the thread that finished it"};
inline constexpr Circumstance exited{"the thread had exited"};
}  // namespace circumstances

/// How a sleeping thread depends on another.
enum class Link : std::uint8_t { waker, lock, binder };
inline constexpr std::string_view link_names[] = {"waker", "lock", "binder"};
inline std::string_view name_of(Link link) { return link_names[static_cast<std::size_t>(link)]; }

/// Whether a sleep ended because its time was up.
enum class Timer : std::uint8_t {
  /// Or nothing says so.
  no,
  /// The trace does not name the interrupt, or does not say whether there was one. But the sleep ended on the
  /// CPU
  /// where it began, as a timer does, and just after a round number of milliseconds.
  likely,
  yes,
};

/// Why a thread spent a stretch of time as it did.
struct Reason {
  const Circumstance* circumstance = &circumstances::no_switches;
  Cause cause = Cause::unknown;
  Link link = Link::waker;
  /// The trace does not prove that `other` is the one.
  bool unsure = false;
  /// `other` woke it, and belongs to another process.
  bool waker_is_foreign = false;
  /// It is freeing or compacting memory so that it can have some, whether it runs or waits meanwhile.
  bool in_reclaim = false;
  Timer timer = Timer::no;
  /// Of an interrupt that woke it: `hard_irq`, `soft_irq` or `unknown`.
  Context irq_context = Context::unknown;
  /// That interrupt's name, if the trace has it: the innermost irq, softirq or hrtimer slice, or the thread
  /// `irq/N-NAME`.
  StringId waking_irq = none;
  /// Stands for all CPUs of its class and cluster.
  std::uint32_t cpu = none;
  /// Who held the CPU, or the waker.
  Utid other = none;
  /// The lock's owner, or who handled the binder call.
  Utid peer = none;
  StringId function = none;
  /// What took the CPU from under a running thread.
  StringId interrupt = none;
  /// Of the thread that held the CPU.
  std::optional<std::int16_t> priority;

  bool operator==(const Reason&) const = default;

  /// A wake-up by the very thread that it waits for is no coincidence.
  void wait_for(Link how, Utid whom) {
    link = how;
    peer = whom;
    if (other != peer) return;
    unsure = false;
    timer = Timer::no;
  }

  bool is_asleep() const { return cause == Cause::sleeping || cause == Cause::io || cause == Cause::blocked; }
  /// The time may have gone to any cause. Before its birth and after its death, it went to none.
  bool is_doubt() const {
    return cause == Cause::unknown && circumstance != &circumstances::not_yet_created &&
           circumstance != &circumstances::exited;
  }
  /// Its waker may really have been an interrupt that came while `other` ran; see unsure_waker_note().
  bool doubts_waker() const { return unsure && circumstance == &circumstances::woken_by_thread; }
  /// The thread whose work this one was waiting for, or `none`.
  Utid awaited() const {
    return !is_asleep() || circumstance == &circumstances::awaiting_work ? none
           : link == Link::waker                                         ? other
                                                                         : peer;
  }
};

inline std::uint64_t hash_of(const Reason& r) {
  return mix(std::uint64_t{r.other} << 32 | r.peer,
             (std::uint64_t{r.function} << 32 | r.cpu << 8) +
                 reinterpret_cast<std::uintptr_t>(r.circumstance) +
                 static_cast<std::uint64_t>(r.priority.value_or(0)) * 7919 +
                 std::uint64_t{r.waking_irq} * 104729 + std::uint64_t{r.interrupt} * 1299709);
}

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

/// "little", "big" or "prime"; empty if its class is unknown.
std::string_view core_word(const Cpu& cpu);
/// "surfaceflinger" for /system/bin/surfaceflinger; empty if it has no name.
std::string_view short_process_name(const Model& model, Upid upid);
/// "com.example.app (4100)", or "process 4100".
std::string describe_process(const Model& model, Upid upid);
/// "RenderThread (4121)" or "the main thread of com.example.app (4100)". A kernel thread or a program of one
/// thread is just "kswapd0 (98)".
std::string describe_thread(const Model& model, Utid utid);
/// Likewise, where the reader does not know its process: "RenderThread (4121) of com.example.app".
std::string describe_thread_and_process(const Model& model, Utid utid);
/// To be said once under a table or page that shows any reason with doubts_waker().
std::string_view unsure_waker_note();
/// "held by mediascanner (2290) at priority 100".
std::string describe(const Model& model, const Reason& reason);

}  // namespace zonetrace::trace
