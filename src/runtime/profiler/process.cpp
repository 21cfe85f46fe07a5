#include "runtime/profiler/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/profiler/environment.hpp"

namespace zonetrace::zones {

constinit ZT_THREAD_LOCAL ThreadCache thread_cache;

namespace {

/// Copies share their state only if they agree on this. Raise the first number with any change to the
/// members of these types or to what they mean; the sizes catch other standard libraries.
constexpr auto shared_layout = static_cast<std::uint32_t>(
    detail::scramble(detail::scramble(3) + (sizeof(Process) << 16 ^ sizeof(Core)) * 65599 +
                     (sizeof(Lane) << 16 ^ sizeof(Node))));

constinit bool is_first_copy = false;
constinit std::atomic<Process*> known_process = nullptr;

void end_thread(void* value) {
  const std::unique_ptr<ThreadLanes> lanes(static_cast<ThreadLanes*>(value));
  if (has_thread_cache) thread_cache = {};
  const std::lock_guard lock(process().mutex);
  for (const ThreadLanes::Entry& entry : lanes->entries) {
    Core* core = process().find_core(entry.profiler_id);
    if (core == nullptr) continue;
    if (entry.active != entry.own) {
      entry.active->switch_out();
      core->release(entry.active);
    }
    core->rename(*entry.own, os::thread_name(), false);
    core->release(entry.own);
  }
}

void before_fork() {
  process().mutex.lock();
  for (Core* core : process().cores) core->lock_for_fork();
}

void after_fork() {
  for (Core* core : process().cores) core->unlock_after_fork();
  process().mutex.unlock();
}

void in_child_of_fork() {
  ThreadLanes* lanes = find_thread_lanes();
  for (Core* core : process().cores) {
    const ThreadLanes::Entry* entry = lanes != nullptr ? lanes->find(core->id()) : nullptr;
    core->in_forked_child(entry != nullptr ? std::vector{entry->own, entry->active} : std::vector<Lane*>());
  }
  after_fork();
}

void make_default_profiler() {
  const os::KeepLastError kept;
  const std::lock_guard lock(process().mutex);
  if (process().default_profiler != nullptr) return;
  Profiler* made = Core::make_default_profiler();
  process().cores.push_back(&Core::of(*made));
  obey_environment(*made);
  process().default_profiler = made;
}

Process* find_or_make_process() {
  if (void* found = os::find_published(shared_layout)) return static_cast<Process*>(found);
  auto* made = new Process;
  is_first_copy = true;
  made->has_thread_slot = made->thread_lanes.create(end_thread);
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

Core* Process::find_core(std::uint64_t id) const {
  const auto found =
      std::find_if(cores.begin(), cores.end(), [&](const Core* core) { return core->id() == id; });
  return found == cores.end() ? nullptr : *found;
}

ThreadLanes* find_thread_lanes() {
  if (thread_cache.lanes != nullptr) return thread_cache.lanes;
  const Process& shared = process();
  auto* lanes = shared.has_thread_slot ? static_cast<ThreadLanes*>(shared.thread_lanes.get()) : nullptr;
  if (has_thread_cache && is_first_copy) thread_cache.lanes = lanes;
  return lanes;
}

void cache_default_lane(Lane* lane) {
  if (!has_thread_cache || !is_first_copy) return;
  find_thread_lanes()->cached_default_lane = &thread_cache.default_lane;
  thread_cache.default_lane = lane;
}

ThreadLanes::Entry* thread_entry(Core& core) {
  ThreadLanes* lanes = find_thread_lanes();
  if (ThreadLanes::Entry* known = lanes != nullptr ? lanes->find(core.id()) : nullptr) return known;

  const os::KeepLastError kept;
  Process& shared = process();
  if (!shared.has_thread_slot) {
    core.add_note("No zone can be recorded: the system has no thread-local slot to spare.");
    return nullptr;
  }
  if (lanes == nullptr) shared.thread_lanes.set(lanes = new ThreadLanes);
  if (!lanes->entries.empty()) {
    const std::lock_guard lock(shared.mutex);
    std::erase_if(lanes->entries,
                  [&](const auto& entry) { return shared.find_core(entry.profiler_id) == nullptr; });
  }
  const std::string name = os::thread_name();
  Lane* lane = core.add_lane({.name = name.empty() ? "thread" : name, .id = os::thread_id()});
  return &lanes->entries.emplace_back(ThreadLanes::Entry{core.id(), lane, lane});
}

}  // namespace zonetrace::zones
