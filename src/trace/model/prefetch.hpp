#pragma once

#include <cstddef>
#include <cstdint>

// What passes between threads lies in another core's cache, up to a quarter of a microsecond away.
// A prefetch never faults, so it may reach past the end of an array.
namespace zonetrace::trace {

inline const char* some_way_past(const void* place) {
  constexpr std::uintptr_t distance = 2048;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved out of its array
  return reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(place) + distance);
}

inline void prefetch_to_read_past(const void* place) { __builtin_prefetch(some_way_past(place)); }

inline void prefetch_to_write_past(const void* place) {
#ifdef __x86_64__
  // The builtin would fetch it for reading, unless the whole program were built for newer CPUs.
  asm("prefetchw (%0)" : : "r"(some_way_past(place)));
#else
  __builtin_prefetch(some_way_past(place), 1);
#endif
}

}  // namespace zonetrace::trace
