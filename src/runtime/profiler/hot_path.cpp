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

ZT_DETAIL_INLINE inline ThreadState* active_state(ProfilerImpl& impl) {
  ThreadEntries* mine = thread_cache.entries;
  const ThreadEntries::Entry* entry = mine != nullptr ? mine->find(impl.id) : nullptr;
  if (entry == nullptr) [[unlikely]] {
    entry = thread_entry(impl);
  }
  return entry != nullptr ? entry->active : nullptr;
}

ZT_NEVER_INLINE OpenZone open_without_cache(const detail::ZoneName& name) {
  ThreadState* const state = active_state(ProfilerImpl::of(profiler()));
  if (state == nullptr) return {};
  cache_default_state(state);
  return state->enter(name);
}

}  // namespace

constinit std::atomic<const std::atomic<ZoneMode>*> default_mode = &mode_until_first_zone;

ZT_NEVER_INLINE OpenZone open_on_default(const detail::ZoneName& name) noexcept {
  ThreadState* const state = thread_cache.default_state;
  if (state == nullptr) [[unlikely]] {
    return open_without_cache(name);
  }
  return state->enter(name);
}

ZT_NEVER_INLINE OpenZone open_on(Profiler& profiler, const detail::ZoneName& name,
                                 ZoneDetail level) noexcept {
  ThreadState* const state = active_state(ProfilerImpl::of(profiler));
  if (state == nullptr) return {};
  return level == ZoneDetail::time ? state->enter(name) : state->enter_slowly(name, level);
}

void close(ThreadState* state, Node* parent) noexcept { state->close(parent); }

}  // namespace zones

Profiler& profiler() {
  zones::Process& process = zones::process();
  if (process.default_profiler.load(std::memory_order_acquire) == nullptr) process.make_default_profiler();
  Profiler& found = *process.default_profiler.load(std::memory_order_acquire);
  const std::atomic<ZoneMode>* mode = &zones::ProfilerImpl::of(found).mode;
  if (zones::default_mode.load(std::memory_order_relaxed) != mode) zones::default_mode = mode;
  return found;
}

ZT_NEVER_INLINE void Profiler::enter(std::string_view name, ZoneDetail level) {
  if (mode() != ZoneMode::off && zones::open_on(*this, detail::ZoneName(name), level).parent != nullptr)
    return;
  if (zones::ThreadState* state = zones::active_state(*impl_)) state->enter_unrecorded();
}

ZT_NEVER_INLINE void Profiler::leave() {
  if (zones::ThreadState* state = zones::active_state(*impl_)) state->leave();
}

}  // namespace zonetrace
