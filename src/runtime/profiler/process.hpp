#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "runtime/profiler/impl.hpp"
#include "runtime/profiler/system.hpp"

// The library is static, so each shared library of a program may hold its own copy of this code.
// The first copy to be loaded makes the Process, and the others find it.
namespace zonetrace::zones {

/// One thread's states in the profilers that it has used.
struct ThreadEntries {
  struct Entry {
    std::uint64_t profiler_id;
    ThreadState* own;
    /// `own`, or the state of the ZoneStack that is switched in.
    ThreadState* active;
  };

  Entry* find(std::uint64_t profiler_id) {
    for (Entry& entry : entries) {
      if (entry.profiler_id == profiler_id) return &entry;
    }
    return nullptr;
  }

  /// The first copy's ThreadCache::default_state, once that is in use.
  ThreadState** cached_default_state = nullptr;
  std::vector<Entry> entries;
};

struct Process {
  std::optional<os::ThreadSlot> entries_slot;
  std::atomic<Profiler*> default_profiler = nullptr;
  /// In the first copy, which is never unloaded.
  void (*make_default_profiler)() = nullptr;

  std::mutex mutex;
  std::vector<ProfilerImpl*> profilers;
  std::uint64_t last_profiler_id = ProfilerImpl::default_id;

  /// Null if that profiler has been destroyed. The mutex must be held.
  ProfilerImpl* find_profiler(std::uint64_t id) const {
    for (ProfilerImpl* impl : profilers) {
      if (impl->id == id) return impl;
    }
    return nullptr;
  }
};

Process& process();

/// For the default profiler: see environment.cpp.
void apply_environment(Profiler& profiler);
void save_at_exit(Profiler& profiler);

/// Null if the calling thread has entered no zone.
ThreadEntries* find_thread_entries();
ThreadEntries::Entry* find_thread_entry(std::uint64_t profiler_id);
/// Makes the calling thread's entry if need be. Null if the system has no thread-local slot to spare.
ThreadEntries::Entry* thread_entry(ProfilerImpl& impl);
/// Lets the calling thread's next zones on the default profiler go straight to `state`.
void cache_default_state(ThreadState* state);

/// Quicker than the slot. Only the first copy fills it, as no other would learn that the thread has ended.
struct ThreadCache {
  ThreadEntries* entries = nullptr;
  /// The active state of the default profiler.
  ThreadState* default_state = nullptr;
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
