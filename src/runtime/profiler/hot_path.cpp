// Entering and leaving. These are calls, not inline code: a zone then adds few bytes to its function,
// and no compiler can carry a thread-local address across a fiber's move to another thread.
#include "runtime/profiler/process.hpp"

#if defined(__GNUC__)
#define ZT_NEVER_INLINE [[gnu::noinline]]
#else
#define ZT_NEVER_INLINE __declspec(noinline)
#endif

namespace zonetrace {
namespace zones {
namespace {

constinit const std::atomic<ZoneMode> mode_until_first_zone = ZoneMode::timed;

ZT_DETAIL_INLINE inline Lane* active_lane(Core& core) {
  ThreadLanes* lanes = thread_cache.lanes;
  const ThreadLanes::Entry* entry = lanes != nullptr ? lanes->find(core.id()) : nullptr;
  if (entry == nullptr) [[unlikely]] {
    entry = thread_entry(core);
  }
  return entry != nullptr ? entry->active : nullptr;
}

ZT_NEVER_INLINE OpenZone open_without_cache(const detail::ZoneName& name) {
  Lane* const lane = active_lane(Core::of(profiler()));
  if (lane == nullptr) return {};
  cache_default_lane(lane);
  return lane->enter(name);
}

}  // namespace

constinit std::atomic<const std::atomic<ZoneMode>*> default_mode = &mode_until_first_zone;

ZT_NEVER_INLINE OpenZone open_on_default(const detail::ZoneName& name) noexcept {
  Lane* const lane = thread_cache.default_lane;
  if (lane == nullptr) [[unlikely]] {
    return open_without_cache(name);
  }
  return lane->enter(name);
}

ZT_NEVER_INLINE OpenZone open_on(Profiler& profiler, const detail::ZoneName& name,
                                 ZoneDetail level) noexcept {
  Lane* const lane = active_lane(Core::of(profiler));
  if (lane == nullptr) return {};
  return level == ZoneDetail::time ? lane->enter(name) : lane->enter_with_care(name, level);
}

void close(Lane* lane, Node* parent) noexcept { lane->close(parent); }

}  // namespace zones

Profiler& profiler() {
  zones::Process& process = zones::process();
  if (process.default_profiler.load(std::memory_order_acquire) == nullptr) process.make_default_profiler();
  Profiler& found = *process.default_profiler.load(std::memory_order_acquire);
  const std::atomic<ZoneMode>* mode = &zones::Core::of(found).mode();
  if (zones::default_mode.load(std::memory_order_relaxed) != mode) zones::default_mode = mode;
  return found;
}

ZT_NEVER_INLINE void Profiler::enter(std::string_view name, ZoneDetail level) {
  if (mode() != ZoneMode::off && zones::open_on(*this, detail::ZoneName(name), level).parent != nullptr)
    return;
  if (zones::Lane* lane = zones::active_lane(*core_)) lane->enter_unrecorded();
}

ZT_NEVER_INLINE void Profiler::leave() {
  if (zones::Lane* lane = zones::active_lane(*core_)) lane->leave();
}

}  // namespace zonetrace
