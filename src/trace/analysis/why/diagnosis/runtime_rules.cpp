// What a managed runtime does beside the program's own code. The names are ART's, but for Dart's and Unity's
// collectors.
#include <fmt/core.h>

#include "trace/analysis/why/diagnosis/rule.hpp"

namespace zonetrace::trace::rules {
namespace {

// A collection's marker is its cause and its collector, as in `Alloc concurrent copying GC`
// (art/runtime/gc/collector/garbage_collector.cc).
const Patterns gc_markers = {
    "* GC",        "GC: Wait For*",        "WaitForGcToComplete*", "Lock contention on GC *",
    "GC.Collect*", "CollectNewGeneration", "CollectOldGeneration"};
const Patterns jit_markers = {"JIT compiling*", "Lock contention on Jit *", "Lock contention on JIT *"};
// The marker of a class that is being defined is its descriptor (art/runtime/class_linker.cc, DefineClass).
const Patterns class_markers = {"L*/*;",
                                "VerifyClass*",
                                "OpenDexFilesFromOat*",
                                "Open dex file*",
                                "Extract dex file*",
                                "Verify dex file*",
                                "Lock contention on ClassLinker *"};

bool is_spent_inside(const Clue& clue, Patterns markers) {
  return (clue.may_be_running() || clue.may_be_asleep()) && clue.is_inside(markers);
}

/// Another process's runtime is a rival like any other.
bool is_lost_to(const Clue& clue, Patterns threads) {
  return clue.other_is_in_process && clue.other_is(threads);
}

std::string lost_to(const Evidence& e, Patterns markers, std::string_view what) {
  if (const RowId marker = e.clue.enclosing(markers); marker != none) {
    return fmt::format("lost {}{} to {} ({})", e.time, e.place(markers), what,
                       e.clue.model.strings[e.clue.model.slices.name[marker]]);
  }
  return fmt::format("waited {}{} {} {}, {}", e.time, e.place({"*contention *"}),
                     e.clue.reason.cause == Cause::waiting_for_cpu ? "for a CPU behind" : "for",
                     e.other_thread(), what);
}

}  // namespace

const Rule gc{Diagnosis::gc,
              [](const Clue& clue) {
                return is_spent_inside(clue, gc_markers) || is_lost_to(clue, {"HeapTaskDaemon", "GCDaemon"});
              },
              [](const Evidence& e) { return lost_to(e, gc_markers, "the garbage collector"); },
              "Allocate less there: reuse objects and buffers, and do not ask for a collection."};

const Rule jit{
    Diagnosis::jit,
    [](const Clue& clue) {
      return is_spent_inside(clue, jit_markers) || is_lost_to(clue, {"Jit thread pool*"});
    },
    [](const Evidence& e) { return lost_to(e, jit_markers, "the just-in-time compiler"); },
    "Ship a baseline profile that covers this path, so that it is compiled when the app is installed."};

const Rule class_loading{
    Diagnosis::class_loading, [](const Clue& clue) { return is_spent_inside(clue, class_markers); },
    [](const Evidence& e) {
      return fmt::format("spent {}{} loading and verifying classes", e.time, e.place(class_markers));
    },
    "Ship a baseline profile, or load those classes on a background thread beforehand."};

}  // namespace zonetrace::trace::rules
