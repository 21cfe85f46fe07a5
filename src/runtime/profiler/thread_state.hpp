#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/profile/data.hpp"
#include "runtime/profiler/budgets.hpp"
#include "runtime/profiler/path_table.hpp"
#include "runtime/profiler/ring.hpp"
#include "runtime/profiler/thread_counters.hpp"
#include "runtime/profiler/timeline.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::zones {

/// What the threads of one profiler share, and read without its mutex.
struct SharedState {
  Clock clock;
  Published<const os::MarkerOutput*> markers;
  /// 0 while the timeline is off.
  Shared<std::size_t> timeline_capacity;
  Budgets budgets;
};

/// A copy of a ThreadState's counts, still in ticks.
struct ThreadCounts {
  struct Path {
    std::string name;
    std::uint32_t parent = 0;
    /// Its `total` is the estimate from samples; the measured part is below.
    profiles::Measures measures;
    Ticks total = 0, open_time = 0, shortest = 0, longest = 0;
    std::vector<std::pair<Ticks, std::uint64_t>> histogram;
  };

  /// With an empty tree.
  profiles::Thread thread;
  /// The root, then parents before children.
  std::vector<Path> paths;
  profiles::Oddities oddities;
  std::vector<std::string> notes;
  Ticks largest_total = 0;

  profiles::Thread in_nanoseconds(const TickScale& scale) const;
};

/// The open zones and the paths of one thread or ZoneStack. Only the thread that runs it, its owner,
/// changes them. The mutex keeps readers out while the owner frees something, after a reset.
// NOLINTNEXTLINE(*.Padding): what every zone touches comes first
class ThreadState {
 public:
  ThreadState(SharedState& shared, const ProfilerOptions& options, profiles::Thread identity);

  // For the owner.

  ZT_DETAIL_INLINE OpenZone enter(const detail::ZoneName& name) {
    Node* const parent = current_.get();
    Node* const node = paths_.first_guess(parent, name.key);
    const std::uint32_t flags = flags_.get();
    if (node->key != name.key || node->parent != parent || flags > counting) [[unlikely]] {
      return enter_by_search(name);
    }
    return open(node, parent, flags);
  }

  /// Ends the open child of `parent`.
  ZT_DETAIL_INLINE void close(Node* parent) {
    Node* const node = current_.get();
    if (node->parent != parent || node->needs_slow_path || (flags_.get() & must_restart) != 0) [[unlikely]] {
      return close_slowly(parent);
    }
    if (const Ticks start = node->start.get(); start != Node::untimed) [[likely]] {
      const Ticks duration = cycle_counter::read() - start;
      if (!node->is_usual(duration)) [[unlikely]] {
        return close_unusual(node, duration);
      }
      node->stop_clock(duration);
      node->note_usual_call(duration);
    }
    current_.set(parent);
  }

  void leave() {
    const Node* node = current_.get();
    node->needs_slow_path ? leave_slowly() : close(node->parent);
  }

  OpenZone enter_slowly(const detail::ZoneName& name, ZoneDetail level);
  /// Opens a zone that is recorded nowhere, so that its leave has something to close.
  void enter_unrecorded();
  std::size_t depth() const;
  /// Stops and restarts the clocks of the open zones.
  void switch_out();
  /// `own` is the state of the thread that will run it.
  void switch_in(ThreadState& own);
  void abandon_open_zones();
  /// A name from the system does not replace one from the user.
  void rename(std::string name, bool by_user);
  /// In the child of a fork, where only the thread that forked lives on. False if this was
  /// caught in the middle of a change, and must never be touched again.
  bool after_fork(bool survives);

  // For any thread that holds the profiler's mutex.

  void set_mode(ZoneMode mode);
  /// From `now` on, reports leave out what came before. The owner frees it with its next zone.
  void reset(const ProfilerOptions& options, Ticks now);
  /// False if no zone was open. `elapsed` is the nanoseconds that this sample stands for.
  bool sample(std::int64_t elapsed);
  ThreadCounts counts();
  TimelineRow timeline(const TickScale& scale);

  // For any thread.

  /// Null for a thread's own state, and once the ZoneStack is gone.
  std::atomic<ZoneStack*>& stack() { return stack_; }
  /// Its thread holds a reference; or its ZoneStack does, and the one thread that has switched to that.
  bool try_add_reference() {
    int only_its_stack = 1;
    return references_.compare_exchange_strong(only_its_stack, 2);
  }
  /// True if that was the last reference.
  bool drop_reference() { return --references_ == 0; }

 private:
  /// Bits of `flags_`. With none set, zones are timed and nothing else.
  enum Flag : std::uint32_t {
    counting = 1,
    off = 2,
    detailed = 4,
    without_counter = 8,
    must_restart = 16,
  };

  ZT_DETAIL_INLINE OpenZone open(Node* node, Node* parent, std::uint32_t flags) {
    node->calls.add(1);
    Ticks start = Node::untimed;
    if (flags != counting) [[likely]] {
      start = cycle_counter::read();
    }
    node->start.set(start);
    current_.set(node);
    return {this, parent};
  }

  OpenZone enter_by_search(const detail::ZoneName& name);
  void close_unusual(Node* node, Ticks duration);
  void close_slowly(const Node* parent);
  void leave_slowly();
  void finish(Node* node);
  Node* find_or_add(std::uint64_t key, std::string_view name);
  void restart_if_asked();
  void stop_clocks();
  ThreadCounters& open_counters();
  void abandon_zones_within(const Node* node);
  /// Since the last reset. By this `diff` tells a busy machine from a slow program.
  std::optional<profiles::CpuWait> cpu_wait() const;
  ThreadCounts::Path read_path(const Node& node, bool is_open, bool stale) const;

  PathTable paths_;
  Shared<std::uint32_t> flags_;
  Shared<bool> switched_in_{true};
  Published<Node*> current_;

  SharedState& shared_;
  ProfilerOptions options_;
  Shared<std::int64_t> unmatched_leaves_, abandoned_zones_, past_path_cap_, past_depth_cap_;

  /// Only a thread's own state has counters, and `host_` is that state while this one is switched in.
  std::unique_ptr<ThreadCounters> counters_;
  ThreadState* host_ = this;

  /// Its name is under `mutex_`. Its tree stays empty.
  profiles::Thread identity_;
  bool named_by_user_ = false;
  std::optional<profiles::CpuWait> cpu_wait_before_;
  std::atomic<int> references_ = 1;
  std::atomic<ZoneStack*> stack_ = nullptr;

  std::mutex mutex_;
  // Written under that mutex.
  std::unique_ptr<Ring> ring_;
  ProfilerOptions next_options_;
  Ticks reset_at_ = 0;
  std::vector<std::string> counter_notes_;
};

}  // namespace zonetrace::zones
