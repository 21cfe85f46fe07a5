#pragma once

#include "trace/kernel/event_type.hpp"

namespace zonetrace::trace::kernel {

/// ART's marker for the bytes that are allocated on the Java heap (runtime/gc/heap.cc, TraceHeapSize).
inline constexpr std::string_view java_heap_counter = "Heap size (KB)";

/// The unit that the trace states, or else the one that is known for such a name. Empty if there is neither.
inline std::string_view unit_of(const Model& model, const CounterTrack& track) {
  if (track.unit != none) return model.strings[track.unit];
  if (track.name == none) return {};
  const std::string_view name = model.strings[track.name];
  return name == java_heap_counter ? "KiB" : giver_of_counter(name, track.upid != none).unit;
}

}  // namespace zonetrace::trace::kernel
