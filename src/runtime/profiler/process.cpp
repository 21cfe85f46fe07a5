#include "runtime/profiler/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace zonetrace::zones {

constinit ZT_THREAD_LOCAL ThreadCache thread_cache;

namespace {

/// Copies share their state only if they agree on this. Raise the first number with any change to the
/// members of these types or to what they mean; the sizes catch other standard libraries.
constexpr auto shared_layout = static_cast<std::uint32_t>(
    detail::scramble(detail::scramble(3) + (sizeof(Process) << 16 ^ sizeof(ProfilerImpl)) * 65599 +
                     (sizeof(ThreadState) << 16 ^ sizeof(Node))));

constinit bool is_first_copy = false;
constinit std::atomic<Process*> known_process = nullptr;

void end_thread(void* value) {
  const std::unique_ptr<ThreadEntries> mine(static_cast<ThreadEntries*>(value));
  if (has_thread_cache) thread_cache = {};
  const std::lock_guard lock(process().mutex);
  for (const ThreadEntries::Entry& entry : mine->entries) {
    ProfilerImpl* impl = process().find_profiler(entry.profiler_id);
    if (impl == nullptr) continue;
    if (entry.active != entry.own) {
      entry.active->switch_out();
      impl->release(entry.active);
    }
    impl->rename(*entry.own, os::thread_name(), false);
    impl->release(entry.own);
  }
}

void before_fork() {
  process().mutex.lock();
  for (ProfilerImpl* impl : process().profilers) impl->lock_for_fork();
}

void after_fork() {
  for (ProfilerImpl* impl : process().profilers) impl->unlock_after_fork();
  process().mutex.unlock();
}

void in_child_of_fork() {
  ThreadEntries* mine = find_thread_entries();
  for (ProfilerImpl* impl : process().profilers) {
    const ThreadEntries::Entry* entry = mine != nullptr ? mine->find(impl->id) : nullptr;
    impl->in_forked_child(entry != nullptr ? std::vector{entry->own, entry->active}
                                           : std::vector<ThreadState*>());
  }
  after_fork();
}

void make_default_profiler() {
  const os::KeepLastError kept;
  const std::lock_guard lock(process().mutex);
  if (process().default_profiler != nullptr) return;
  Profiler* made = ProfilerImpl::make_default_profiler();
  process().profilers.push_back(&ProfilerImpl::of(*made));
  apply_environment(*made);
  process().default_profiler = made;
}

Process* find_or_make_process() {
  if (void* found = os::find_published(shared_layout)) return static_cast<Process*>(found);
  auto* made = new Process;
  is_first_copy = true;
  made->has_thread_slot = made->thread_entries.create(end_thread);
  made->make_default_profiler = make_default_profiler;
  known_process = made;
  os::keep_module_loaded();
  os::on_fork(before_fork, after_fork, in_child_of_fork);
  std::atexit([] {
    if (Profiler* used = process().default_profiler) save_at_exit(*used);
  });
  os::publish(shared_layout, made);
  return made;
}

/// The loader runs initialisers one at a time, so two copies cannot both believe that they are first.
/// And what is set up first is torn down last: the zones of other static destructors are still saved.
struct JoinProcessAtLoad {
  JoinProcessAtLoad() { process(); }
};
#if defined(__GNUC__) && !defined(__APPLE__)
[[gnu::init_priority(101)]]
#endif
const JoinProcessAtLoad join_process_at_load;

}  // namespace

Process& process() {
  Process* known = known_process.load(std::memory_order_acquire);
  if (known == nullptr) known_process = known = find_or_make_process();
  return *known;
}

ProfilerImpl* Process::find_profiler(std::uint64_t id) const {
  const auto found = std::find_if(profilers.begin(), profilers.end(),
                                  [&](const ProfilerImpl* impl) { return impl->id == id; });
  return found == profilers.end() ? nullptr : *found;
}

ThreadEntries* find_thread_entries() {
  if (thread_cache.entries != nullptr) return thread_cache.entries;
  const Process& shared = process();
  auto* mine = shared.has_thread_slot ? static_cast<ThreadEntries*>(shared.thread_entries.get()) : nullptr;
  if (has_thread_cache && is_first_copy) thread_cache.entries = mine;
  return mine;
}

void cache_default_state(ThreadState* state) {
  if (!has_thread_cache || !is_first_copy) return;
  find_thread_entries()->cached_default_state = &thread_cache.default_state;
  thread_cache.default_state = state;
}

ThreadEntries::Entry* thread_entry(ProfilerImpl& impl) {
  ThreadEntries* mine = find_thread_entries();
  if (ThreadEntries::Entry* known = mine != nullptr ? mine->find(impl.id) : nullptr) return known;

  const os::KeepLastError kept;
  Process& shared = process();
  if (!shared.has_thread_slot) {
    impl.add_note("No zone can be recorded: the system has no thread-local slot to spare.");
    return nullptr;
  }
  if (mine == nullptr) shared.thread_entries.set(mine = new ThreadEntries);
  if (!mine->entries.empty()) {
    const std::lock_guard lock(shared.mutex);
    std::erase_if(mine->entries,
                  [&](const auto& entry) { return shared.find_profiler(entry.profiler_id) == nullptr; });
  }
  const std::string name = os::thread_name();
  ThreadState* state = impl.add_state({.name = name.empty() ? "thread" : name, .id = os::thread_id()});
  return &mine->entries.emplace_back(ThreadEntries::Entry{impl.id, state, state});
}

}  // namespace zonetrace::zones
