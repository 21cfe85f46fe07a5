#pragma once

// Not part of the public API: the calls that a Zone makes into the library.

#include <atomic>
#include <cstdint>

#include "zonetrace/detail/zone_name.hpp"

namespace zonetrace {

class Profiler;
enum class ZoneMode : std::uint8_t;
enum class ZoneDetail : std::uint8_t;

namespace zones {

struct ProfilerImpl;
class ThreadState;
struct Node;

/// `parent` is null if nothing was opened. To hold the parent rather than the zone itself lets the
/// CPU begin the next zone before it has finished looking up this one.
struct OpenZone {
  ThreadState* state = nullptr;
  Node* parent = nullptr;
};

/// Points at the default profiler's mode from this module's first zone on.
extern std::atomic<const std::atomic<ZoneMode>*> default_mode;

OpenZone open_on_default(const detail::ZoneName& name) noexcept;
OpenZone open_on(Profiler& profiler, const detail::ZoneName& name, ZoneDetail level) noexcept;
void close(ThreadState* state, Node* parent) noexcept;

}  // namespace zones

}  // namespace zonetrace
