#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <vector>

#include "trace/import/builder/event.hpp"
#include "trace/import/builder/per_id.hpp"

namespace zonetrace::trace {

/// Decides which thread and process an id means at each moment, and what they are called.
class IdentityTracker {
 public:
  explicit IdentityTracker(Model& model) : model_(model) {}

  /// The thread that was running when `event` was logged.
  Utid emitter(const Event& event) {
    const Utid utid = living({event.task.tid, none}, event.cpu, event.ts);
    const Known& known = known_[utid];
    if (event.tgid == known.last_tgid && event.task.name == known.column_name) [[likely]] {
      return utid;
    }
    return reconsider_emitter(event, utid);
  }

  /// A living thread that a payload names.
  [[gnu::always_inline]] Utid named(Task task, CpuId cpu, Timestamp ts) {
    const Utid utid = living(task, cpu, ts);
    if (task.name != known_[utid].payload_name) [[unlikely]] {
      set_payload_name(utid, task.name);
    }
    return utid;
  }

  /// The last thread to have had this id, or `none`.
  Utid find(std::int32_t tid) const { return utids_.find(tid); }
  /// The living process with this id; `none` for an id that no process has.
  Upid process(std::int32_t pid, Timestamp ts) { return pid <= 0 ? none : app_process(pid, ts); }

  /// As a program's own events name them: 0 is an id like any other, and two processes may use one tid.
  Utid app_thread(std::int32_t pid, std::int32_t tid, Timestamp ts);
  Upid app_process(std::int32_t pid, Timestamp ts);
  Utid idle_thread(CpuId cpu, Timestamp ts) { return living({0, none}, cpu, ts); }
  void extend_life(Utid utid, Timestamp ts) {
    known_[utid].app_last_ts = std::max(known_[utid].app_last_ts, ts);
  }
  /// What a program calls its thread, or with no tid its process. That counts over all other names.
  void state_name(const ListedTask& task) { stated_.push_back(task); }

  /// It names the thread that has the id now or, if none has, the next to get it.
  void list(const ListedTask& task);

  /// Gives `none` if this only repeats the event before it.
  Utid create(const event::NewTask& task, Utid parent, Timestamp ts);
  void rename(Task task, CpuId cpu, Timestamp ts) { known_[named(task, cpu, ts)].renamed = true; }
  /// The thread left its CPU as dead, so under another name its id now means a new thread.
  void die(Utid utid) { known_[utid].ended = !known_[utid].idle; }
  /// The id now means a new process.
  void end_process(std::int32_t pid) { upids_.take(pid); }
  void release(Task task, CpuId cpu, Timestamp ts);
  /// A marker or binder call hints at the thread's process; the TGID column overrules it.
  void suggest_process(Utid utid, std::int32_t pid, Timestamp ts) {
    if (known_[utid].evidence == Evidence::nothing) bind(utid, process(pid, ts), Evidence::hint);
  }

  void mark_restated(Utid utid, std::uint32_t lost_cpu) {
    known_[utid].restated = true;
    known_[utid].lost_cpu = lost_cpu;
  }

  /// The thread that has this id now, for an event that says nothing of its life. The id was given as a
  /// process's, so it is taken for one unless the trace tells of another.
  Utid named_as_process(Task task, CpuId cpu, Timestamp ts);

  bool has_ended(Utid utid) const { return known_[utid].ended; }
  bool share_a_process(Utid a, Utid b) const {
    return a == b || (known_[a].upid != none && known_[a].upid == known_[b].upid);
  }
  bool is_idle(Utid utid) const { return known_[utid].idle; }
  bool is_irq_thread(Utid utid) const { return known_[utid].irq_thread; }

  /// Fills the model's threads and processes, but for their CPU time.
  void finish(std::span<const ListedTask> listing);

 private:
  /// What says which process a thread is in, weakest first.
  enum class Evidence : std::uint8_t { nothing, hint, listing, tgid_column, creation };

  struct Known {
    Timestamp first_ts;
    Timestamp last_ts;
    std::int32_t tid;
    std::int32_t last_tgid = no_id;
    StringId payload_name = none;
    StringId column_name = none;
    Upid upid = none;
    /// The thread that cloned it, while neither has a process.
    Utid sibling = none;
    Evidence evidence = Evidence::nothing;
    bool idle = false;
    bool irq_thread = false;
    bool created = false;
    bool renamed = false;
    bool ended = false;
    bool freed = false;
    bool restated = false;
    bool named_as_process = false;
    std::uint32_t lost_cpu = none;
    /// Made by task_newtask, and sched_process_fork may still tell of it again.
    bool newborn = false;
    StringId listed_name = none;
    Timestamp app_last_ts = 0;
  };

  struct Recent {
    std::int32_t key = 0;
    Utid utid = none;
  };

  /// A CPU's idle thread goes by a key that no tid has.
  static std::int32_t key_of(std::int32_t tid, CpuId cpu) {
    return tid + (std::numeric_limits<std::int32_t>::min() + cpu) * static_cast<int>(tid == 0);
  }
  Recent& recent(std::int32_t key) { return recent_[static_cast<std::uint32_t>(key) % recent_.size()]; }

  Utid living(Task task, CpuId cpu, Timestamp ts) {
    const std::int32_t key = key_of(task.tid, cpu);
    Recent& seen = recent(key);
    if (seen.key != key || known_[seen.utid].ended) [[unlikely]] {
      seen = {key, look_up_living(task, cpu, ts)};
    }
    known_[seen.utid].last_ts = ts;
    return seen.utid;
  }

  Utid look_up_living(Task task, CpuId cpu, Timestamp ts);
  Utid add(std::int32_t tid, Timestamp ts);
  static bool is_ahead_of_its_creation(const Known& known, Timestamp ts);
  Utid add_idle(CpuId cpu, Timestamp ts);
  Utid reconsider_emitter(const Event& event, Utid utid);
  void set_payload_name(Utid utid, StringId name);
  void bind(Utid utid, Upid upid, Evidence evidence);
  void apply_listed(Utid utid, const ListedTask& task);
  void apply_listing(std::span<const ListedTask> listing);
  void apply_stated_names();
  StringId process_name(const Process& process) const;

  Model& model_;
  std::vector<Known> known_;
  FlatMap<std::int32_t> utids_;
  /// Before `utids_` and `idle_`, to spare most events a search whose branches cannot be predicted.
  std::array<Recent, 4096> recent_;
  FlatMap<std::int32_t> upids_;
  FlatMap<std::uint64_t> app_utids_;
  PerId<Utid> idle_{none};
  std::vector<ListedTask> stated_;
  /// Listed tasks that have not been seen yet. One that has been since has no pid.
  std::vector<ListedTask> awaited_;
  FlatMap<std::int32_t> awaited_threads_;
  FlatMap<std::int32_t> awaited_processes_;
};

}  // namespace zonetrace::trace
