#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/profiler/core.hpp"
#include "runtime/profiler/system.hpp"

// The library is static, so each shared library of a program may hold its own copy of this code.
// The first copy to be loaded makes the Process, and the others find it.
namespace zonetrace::zones {

/// One thread's lanes in the profilers that it has used.
struct ThreadLanes {
  struct Entry {
    std::uint64_t profiler_id;
    Lane* own;
    /// `own`, or the lane of the ZoneStack that is switched in.
    Lane* active;
  };

  Entry* find(std::uint64_t profiler_id) {
    for (Entry& entry : entries) {
      if (entry.profiler_id == profiler_id) return &entry;
    }
    return nullptr;
  }

  /// The first copy's ThreadCache::default_lane, once that is in use.
  Lane** cached_default_lane = nullptr;
  std::vector<Entry> entries;
};

struct Process {
  os::ThreadSlot thread_lanes;
  bool has_thread_slot = false;
  std::atomic<Profiler*> default_profiler = nullptr;
  /// In the first copy, which is never unloaded.
  void (*make_default_profiler)() = nullptr;

  std::mutex mutex;
  std::vector<Core*> cores;
  std::uint64_t last_profiler_id = Core::default_id;

  /// Null if that profiler has been destroyed. The mutex must be held.
  Core* find_core(std::uint64_t id) const;
};

Process& process();

/// Null if the calling thread has entered no zone.
ThreadLanes* find_thread_lanes();
/// Makes the calling thread's entry if need be. Null if the system has no thread-local slot to spare.
ThreadLanes::Entry* thread_entry(Core& core);
/// Lets the calling thread's next zones on the default profiler go straight to `lane`.
void cache_default_lane(Lane* lane);

/// Quicker than the slot. Only the first copy fills it, as no other would learn that the thread has ended.
struct ThreadCache {
  ThreadLanes* lanes = nullptr;
  /// The active lane of the default profiler.
  Lane* default_lane = nullptr;
};

#ifdef __MINGW32__
/// MinGW emulates thread_local with a lock, and loses the values before the thread has ended.
constexpr bool has_thread_cache = false;
#define ZT_THREAD_LOCAL
#else
constexpr bool has_thread_cache = true;
#define ZT_THREAD_LOCAL thread_local
#endif
extern constinit ZT_THREAD_LOCAL ThreadCache thread_cache;

}  // namespace zonetrace::zones
