#include "trace/analysis/why/reason.hpp"

#include <fmt/core.h>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

std::string describe_interrupt(const Model& model, const Reason& reason) {
  const std::string_view what = reason.timer == Timer::yes                ? "a timer"
                                : reason.irq_context == Context::soft_irq ? "a soft interrupt"
                                                                          : "an interrupt";
  std::string words = fmt::format("woken by {}", what);
  if (reason.waking_irq != none) words += fmt::format(" ({})", model.strings[reason.waking_irq]);
  return reason.timer == Timer::likely ? words + ", likely a timer" : words;
}

std::string describe_circumstance(const Model& model, const Reason& reason) {
  std::string words(reason.circumstance->words);
  if (reason.circumstance == &circumstances::on_cpu) {
    const Cpu& cpu = model.cpu(reason.cpu);
    if (cpu.core_class) return fmt::format("{} core", core_word(cpu));
    if (cpu.cluster) return fmt::format("cluster {}", *cpu.cluster);
  } else if (reason.interrupt != none) {
    return fmt::format("interrupted by {}", model.strings[reason.interrupt]);
  } else if (reason.circumstance == &circumstances::cpu_held) {
    words += describe_thread_and_process(model, reason.other);
    if (reason.priority) words += fmt::format(" at priority {}", *reason.priority);
    if (reason.unsure) words += " or threads not recorded";
  } else if (reason.circumstance == &circumstances::woken_by_interrupt) {
    return describe_interrupt(model, reason);
  } else if (reason.circumstance == &circumstances::woken_by_thread) {
    words += reason.waker_is_foreign ? describe_thread_and_process(model, reason.other)
                                     : describe_thread(model, reason.other);
    if (reason.timer == Timer::likely) words += ", or more likely by a timer";
  }
  return words;
}

/// The process whose main thread this is, if that has a name; or `none`.
Upid named_process_led_by(const Model& model, Utid utid) {
  const Upid upid = model.process_of(utid);
  return upid != none && model.processes[upid].main_thread == utid && !short_process_name(model, upid).empty()
             ? upid
             : none;
}

/// A service's main thread is just one of those that take calls.
std::string describe_server(const Model& model, Utid utid) {
  const Upid upid = named_process_led_by(model, utid);
  return upid == none ? describe_thread_and_process(model, utid) : describe_process(model, upid);
}

std::string describe_awaited(const Model& model, const Reason& reason) {
  if (reason.link == Link::waker) return describe_circumstance(model, reason);
  const std::string text = reason.link == Link::lock
                               ? "lock held by " + describe_thread(model, reason.peer)
                               : "binder call to " + describe_server(model, reason.peer);
  return reason.other == reason.peer ? text : text + ", " + describe_circumstance(model, reason);
}

}  // namespace

std::string_view core_word(const Cpu& cpu) {
  if (!cpu.core_class) return "";
  return *cpu.core_class == "efficiency" ? "little" : *cpu.core_class == "prime" ? "prime" : "big";
}

std::string_view short_process_name(const Model& model, Upid upid) {
  if (model.processes[upid].name == none) return "";
  std::string_view name = model.strings[model.processes[upid].name];
  if (!name.starts_with('/') && !name.starts_with("./")) return name;
  const std::string_view path = take_word(name);
  return path.ends_with('/') ? path : path.substr(path.rfind('/') + 1);
}

std::string describe_process(const Model& model, Upid upid) {
  const std::string_view name = short_process_name(model, upid);
  const std::int32_t pid = model.processes[upid].pid;
  return name.empty() ? fmt::format("process {}", pid) : fmt::format("{} ({})", name, pid);
}

std::string describe_thread(const Model& model, Utid utid) {
  const Thread& thread = model.threads[utid];
  if (const Upid upid = named_process_led_by(model, utid); upid != none) {
    return fmt::format("{}{} ({})", model.processes[upid].thread_count > 1 ? "the main thread of " : "",
                       short_process_name(model, upid), thread.tid);
  }
  return thread.name == none ? fmt::format("thread {}", thread.tid)
                             : fmt::format("{} ({})", model.strings[thread.name], thread.tid);
}

std::string describe_thread_and_process(const Model& model, Utid utid) {
  const Upid upid = model.process_of(utid);
  if (upid == none || model.processes[upid].main_thread == utid || short_process_name(model, upid).empty())
    return describe_thread(model, utid);
  return fmt::format("{} of {}", describe_thread(model, utid), short_process_name(model, upid));
}

std::string_view unsure_waker_note() {
  return "this trace does not say which wake-ups came from interrupts, so a waker may just be the thread "
         "that one interrupted; record with --preset irq to tell";
}

std::string describe(const Model& model, const Reason& reason) {
  std::string text = reason.function == none ? "" : fmt::format("at {}, ", model.strings[reason.function]);
  text += describe_awaited(model, reason);
  return reason.in_reclaim ? text + ", while reclaiming memory" : text;
}

}  // namespace zonetrace::trace
