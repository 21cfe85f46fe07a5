#include "trace/analysis/why/reason.hpp"

#include <fmt/core.h>

namespace zonetrace::trace {
namespace {

std::string describe_cores(const Model& model, std::uint32_t id) {
  const Cpu& cpu = model.cpu(id);
  if (cpu.core_class) return *cpu.core_class + " core";
  return cpu.cluster ? fmt::format("cluster {}", *cpu.cluster) : "on a CPU";
}

std::string describe_circumstance(const Model& model, const Reason& reason) {
  switch (reason.circumstance) {
    case Circumstance::on_cpu:
      return describe_cores(model, reason.cpu);
    case Circumstance::in_interrupt:
      return reason.interrupt == none ? "an interrupt handler"
                                      : fmt::format("interrupted by {}", model.strings[reason.interrupt]);
    case Circumstance::cpu_held:
      return "held by " + describe_thread(model, reason.other) +
             (reason.priority ? fmt::format(" at priority {}", *reason.priority) : "") +
             (reason.unsure ? " or threads not recorded" : "");
    case Circumstance::cpu_idle:
      return "wake-up latency: the CPU was idle";
    case Circumstance::passed_over:
      return "the CPU that it left or went to was idle: it was queued on another, or its quota was spent";
    case Circumstance::cpu_unknown:
      return "the trace does not show who held the CPU";
    case Circumstance::woken_by_thread:
      return "woken by " + describe_thread(model, reason.other) +
             (reason.unsure ? " or an interrupt on it" : "");
    case Circumstance::woken_by_interrupt:
      return "woken by an interrupt";
    case Circumstance::woken_in_gap:
      return "its wake-up may be among the missing events";
    case Circumstance::waker_unknown:
      return "no wake-up recorded; enable sched_waking";
    case Circumstance::never_woken:
      return "not woken before the trace ends";
    case Circumstance::awaiting_work:
      return "an idle kernel worker, which had not been given its work yet";
    case Circumstance::stopped:
      return "stopped by a signal or a debugger";
    case Circumstance::no_switches:
      return "no scheduler events for it; record with 'atrace sched'";
    case Circumstance::not_yet_seen:
      return "before its first scheduler event; start recording earlier";
    case Circumstance::not_yet_woken:
      return "asleep or blocked since before the trace; start recording earlier";
    case Circumstance::not_yet_created:
      return "the thread did not exist yet";
    case Circumstance::events_lost:
      return "events are missing here; the summary says why";
    case Circumstance::blocked_until_gap:
      return "blocked or waiting for I/O; the event that says which is missing";
    case Circumstance::end_unknown:
      return "its end is not in the trace, so nor is the thread that finished it";
    case Circumstance::exited:
      break;
  }
  return "the thread had exited";
}

}  // namespace

std::string_view name_of(Cause cause) {
  static constexpr std::string_view names[] = {"running", "waiting_for_cpu", "sleeping",
                                               "io",      "blocked",         "unknown"};
  return names[static_cast<std::size_t>(cause)];
}

std::string_view name_of(Link link) {
  static constexpr std::string_view names[] = {"waker", "lock", "binder"};
  return names[static_cast<std::size_t>(link)];
}

std::string describe_thread(const Model& model, Utid utid) {
  const Thread& thread = model.threads[utid];
  return thread.name == none ? fmt::format("thread {}", thread.tid)
                             : fmt::format("{} ({})", model.strings[thread.name], thread.tid);
}

std::string describe(const Model& model, const Reason& reason) {
  std::string text = reason.function == none ? "" : fmt::format("at {}, ", model.strings[reason.function]);
  if (reason.link == Link::waker) return text + describe_circumstance(model, reason);
  text += reason.link == Link::lock ? "lock held by " : "binder call to ";
  text += describe_thread(model, reason.peer);
  const Upid upid = model.process_of(reason.peer);
  if (reason.link == Link::binder && upid != none && model.processes[upid].name != none) {
    text.append(" of ").append(model.strings[model.processes[upid].name]);
  }
  return reason.other == reason.peer ? text : text + ", " + describe_circumstance(model, reason);
}

}  // namespace zonetrace::trace
