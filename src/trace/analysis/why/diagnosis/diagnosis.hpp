#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

// clang-format off
enum class Diagnosis : std::uint8_t {
  own_work, little_core, low_clock, throttled, cpu_contention, timed_sleep, lock, binder, other_thread, disk,
  memory_pressure, gc, jit, class_loading, shader_compile, gpu, buffer_wait, compositor, previous_frame, unknown,
};
inline constexpr std::string_view diagnosis_names[] = {
  "own_work", "little_core", "low_clock", "throttled", "cpu_contention", "timed_sleep", "lock", "binder",
  "other_thread", "disk", "memory_pressure", "gc", "jit", "class_loading", "shader_compile", "gpu", "buffer_wait",
  "compositor", "previous_frame", "unknown",
};
// clang-format on
inline std::string_view name_of(Diagnosis diagnosis) {
  return diagnosis_names[static_cast<std::size_t>(diagnosis)];
}

/// One sentence on what to do.
std::string_view advice_for(Diagnosis diagnosis);

/// A diagnosis of one piece of work, with what it rests on.
struct Verdict {
  Diagnosis diagnosis = Diagnosis::unknown;
  /// The time that it added, against the typical instance if there is one.
  std::int64_t cost = 0;
  /// A clause that starts with the thread, such as "RenderThread ran on little cores for 17.2 ms".
  std::string evidence;
  /// The thread whose time it was, and the innermost slice that most of that fell in.
  Utid utid = none;
  RowId slice = none;
  /// The longest unbroken part of that time.
  Interval worst;
  /// The thread that held the CPU or the lock, served the call, or was waited for.
  Utid culprit = none;
};

/// Its diagnosis's advice, unless the evidence calls for other.
std::string_view advice_for(const Verdict& verdict);

}  // namespace zonetrace::trace
