#include "trace/analysis/why/reason.hpp"

#include <fmt/core.h>

namespace zonetrace::trace {
namespace {

std::string describe_circumstance(const Model& model, const Reason& reason) {
  std::string words(reason.circumstance->words);
  if (reason.circumstance == &circumstances::on_cpu) {
    const Cpu& cpu = model.cpu(reason.cpu);
    if (cpu.core_class) return *cpu.core_class + " core";
    if (cpu.cluster) return fmt::format("cluster {}", *cpu.cluster);
  } else if (reason.interrupt != none) {
    return fmt::format("interrupted by {}", model.strings[reason.interrupt]);
  } else if (reason.circumstance == &circumstances::cpu_held) {
    words += describe_thread(model, reason.other);
    if (reason.priority) words += fmt::format(" at priority {}", *reason.priority);
    if (reason.unsure) words += " or threads not recorded";
  } else if (reason.circumstance == &circumstances::woken_by_thread) {
    words += describe_thread(model, reason.other) + (reason.unsure ? " or an interrupt on it" : "");
  }
  return words;
}

}  // namespace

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
