#pragma once

#include <map>

#include "trace/analysis/why/explainer.hpp"

// Whether the threads of a frame had something to do.
namespace zonetrace::trace {

/// It runs, or would but for the CPU, the disk, a lock or a call that it made.
inline bool is_at_work(const Reason& reason) {
  return reason.cause != Cause::unknown && (reason.cause != Cause::sleeping || reason.link != Link::waker);
}

/// From the start of the first stretch in `span` that the thread was at work to the end of the last; empty if
/// there is none.
Interval working_extent(Explainer& explainer, Utid utid, Interval span);
/// When the sleep began that the thread was in at the end of `span`; that end if it was in none.
Timestamp asleep_since(Explainer& explainer, Utid utid, Interval span);

struct ThreadLoad {
  /// Running or waiting for a CPU.
  std::int64_t on_cpu = 0;
  std::int64_t at_work = 0;
};
/// The producer and `others`, the threads of their process that woke them within `span`, and those that woke
/// these.
std::map<Utid, ThreadLoad> pipeline_load(Explainer& explainer, Utid producer, Interval span,
                                         std::span<const Utid> others = {});

/// The threads that are known by their names to take part in a process's frames.
struct FrameThreads {
  /// The main thread, and those on which the system animates windows.
  std::vector<Utid> ui;
  Utid render = none;
  /// Those on which an engine runs a program's logic.
  std::vector<Utid> logic;
};
/// By process.
std::vector<FrameThreads> find_frame_threads(const Model& model);

}  // namespace zonetrace::trace
