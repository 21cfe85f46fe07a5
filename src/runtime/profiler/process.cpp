#include "runtime/profiler/process.hpp"

#include <cstdlib>

namespace zonetrace::zones {

constinit ZT_THREAD_LOCAL ThreadCache thread_cache;

namespace {

/// Copies share their state only if they agree on this. Raise the first number with any change to the
/// members of these types or to what they mean; the sizes catch other standard libraries.
constexpr auto shared_layout = static_cast<std::uint32_t>(
    detail::scramble(detail::scramble(4) + (sizeof(Process) << 16 ^ sizeof(ProfilerImpl)) * 65599 +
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
    entry.own->rename(os::thread_name(), false);
    impl->release(entry.own);
  }
}

void before_fork() {
  process().mutex.lock();
  for (ProfilerImpl* impl : process().profilers) {
    impl->sampler_mutex.lock();
    impl->mutex.lock();
    impl->shared.budgets.mutex.lock();
  }
}

void after_fork() {
  for (ProfilerImpl* impl : process().profilers) {
    impl->shared.budgets.mutex.unlock();
    impl->mutex.unlock();
    impl->sampler_mutex.unlock();
  }
  process().mutex.unlock();
}

void in_child_of_fork() {
  for (ProfilerImpl* impl : process().profilers) {
    // Its thread does not exist here, so it can be neither stopped nor joined.
    [[maybe_unused]] const os::Worker* const abandoned = impl->sampler.release();
    impl->shared.budgets.after_fork();
    // The child's CPU clock begins anew, while its zones do not.
    impl->cpu_time_before.reset();
    const ThreadEntries::Entry* mine = find_thread_entry(impl->id);
    for (auto& state : impl->states) {
      const bool survives = mine != nullptr && (state.get() == mine->own || state.get() == mine->active);
      if (state->after_fork(survives)) continue;
      [[maybe_unused]] const ThreadState* const torn = state.release();
    }
    std::erase(impl->states, nullptr);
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
  made->entries_slot = os::make_thread_slot(end_thread);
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

ThreadEntries* find_thread_entries() {
  if (thread_cache.entries != nullptr) return thread_cache.entries;
  const std::optional<os::ThreadSlot>& slot = process().entries_slot;
  auto* mine = slot ? static_cast<ThreadEntries*>(os::thread_value(*slot)) : nullptr;
  if (has_thread_cache && is_first_copy) thread_cache.entries = mine;
  return mine;
}

ThreadEntries::Entry* find_thread_entry(std::uint64_t profiler_id) {
  ThreadEntries* mine = find_thread_entries();
  return mine != nullptr ? mine->find(profiler_id) : nullptr;
}

void cache_default_state(ThreadState* state) {
  if (!has_thread_cache || !is_first_copy) return;
  find_thread_entries()->cached_default_state = &thread_cache.default_state;
  thread_cache.default_state = state;
}

ThreadEntries::Entry* thread_entry(ProfilerImpl& impl) {
  if (ThreadEntries::Entry* known = find_thread_entry(impl.id)) return known;

  const os::KeepLastError kept;
  Process& shared = process();
  if (!shared.entries_slot) {
    impl.add_note("No zone can be recorded: the system has no thread-local slot to spare.");
    return nullptr;
  }
  ThreadEntries* mine = find_thread_entries();
  if (mine == nullptr) os::set_thread_value(*shared.entries_slot, mine = new ThreadEntries);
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
