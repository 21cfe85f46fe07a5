// What a ThreadState's owner does off the hot path.
#include "runtime/profiler/thread_state.hpp"

#include <utility>

namespace zonetrace::zones {

ThreadState::ThreadState(SharedState& shared, const ProfilerOptions& options, profiles::Thread identity)
    : shared_(shared), options_(options), identity_(std::move(identity)) {
  current_.set(paths_.root());
  switched_in_.set(identity_.kind == profiles::Thread::Kind::thread);
  cpu_wait_before_ = os::cpu_wait(identity_.id);
}

Node* ThreadState::find_or_add(std::uint64_t key, std::string_view name) {
  Node* const parent = current_.get();
  if (Node* known = paths_.find(parent, key)) return known;
  if (parent->level >= options_.max_depth) {
    past_depth_cap_.add(1);
  } else if (paths_.named_count() >= options_.max_paths) {
    past_path_cap_.add(1);
  } else {
    return paths_.add(parent, key, name, options_.percentiles);
  }
  return paths_.overflow_of(parent, options_.percentiles);
}

ThreadCounters& ThreadState::open_counters() {
  std::unique_ptr<ThreadCounters>& counters = host_->counters_;
  if (!counters || counters->names() != options_.counters) {
    // The old ones give their place on the PMU back first.
    counters.reset();
    counters = std::make_unique<ThreadCounters>(options_.counters);
    const std::lock_guard lock(host_->mutex_);
    host_->counter_notes_ = counters->notes();
  }
  return *counters;
}

OpenZone ThreadState::enter_by_search(const detail::ZoneName& name) {
  const std::uint32_t flags = flags_.get();
  Node* const node = flags > counting ? nullptr : paths_.find(current_.get(), name.key);
  return node != nullptr ? open(node, node->parent, flags) : enter_slowly(name, ZoneDetail::time);
}

OpenZone ThreadState::enter_slowly(const detail::ZoneName& name, ZoneDetail level) {
  const os::KeepLastError kept;
  restart_if_asked();
  const std::uint32_t flags = flags_.get();
  if ((flags & off) != 0) return {};
  if (Node* const parent = current_.get(); parent->is_overflow) {
    parent->calls.add(1);
    enter_unrecorded();
    return {this, parent};
  }

  Node* const node = find_or_add(name.key, name.text);
  const std::size_t capacity = shared_.timeline_capacity.get();
  if (capacity > 0 && (!ring_ || ring_->capacity() != capacity)) {
    auto ring = std::make_unique<Ring>(capacity);
    const std::lock_guard lock(mutex_);
    ring_.swap(ring);
  }
  const os::MarkerOutput* markers = shared_.markers.acquire();
  if (markers != nullptr && markers->begin(node->name)) node->marked_on = markers;
  if (level == ZoneDetail::why) {
    if (node->why.get() == nullptr) node->why.set(new WhyRecord);
    node->why.get()->at_start = os::thread_usage();
  }
  if (level == ZoneDetail::counters) open_counters().resume(*node);
  const bool timed = (flags & counting) == 0;
  node->needs_slow_path = capacity > 0 || node->marked_on != nullptr || level != ZoneDetail::time ||
                          (flags & without_counter) != 0;

  const Ticks now = timed || capacity > 0 ? shared_.clock.now() : 0;
  node->calls.add(1);
  node->start.set(timed ? now : Node::untimed);
  if (capacity > 0) node->entered_at.set(now);
  current_.set(node);
  return {this, node->parent};
}

void ThreadState::enter_unrecorded() {
  Node* const node = current_.get();
  ++node->unrecorded;
  node->needs_slow_path = true;
}

void ThreadState::leave_slowly() {
  const os::KeepLastError kept;
  restart_if_asked();
  Node* const node = current_.get();
  if (node->unrecorded > 0) {
    --node->unrecorded;
  } else if (node == paths_.root()) {
    unmatched_leaves_.add(1);
  } else {
    finish(node);
  }
}

void ThreadState::close_unusual(Node* node, Ticks duration) {
  // Its end lay before its start, on another CPU's counter.
  if (duration >= Node::never) duration = 0;
  node->stop_clock(duration);
  node->note_any_call(duration);
  current_.set(node->parent);
}

void ThreadState::close_slowly(const Node* parent) {
  const os::KeepLastError kept;
  restart_if_asked();
  // `parent` may be gone if stray leaves closed it, so it is only compared.
  Node* node = current_.get();
  if (node == parent && node->is_overflow && node->unrecorded > 0) {
    --node->unrecorded;
    return;
  }
  while (node != nullptr && node->parent != parent) node = node->parent;
  if (node == nullptr) return unmatched_leaves_.add(1);
  abandon_zones_within(node);
  finish(node);
}

void ThreadState::finish(Node* node) {
  const Ticks start = node->start.get();
  const Ticks entered_at = node->entered_at.get();
  const Ticks now = start != Node::untimed || entered_at != 0 ? shared_.clock.now() : 0;
  if (CounterRecord* counts = measuring(node->counters)) {
    if (switched_in_.get()) host_->counters_->pause(*counts);
    counts->calls.add(1);
    counts->at_start.reset();
  }
  if (start != Node::untimed) {
    const Ticks stretch = start == Node::stopped ? 0 : ticks_between(start, now);
    node->stop_clock(stretch);
    node->note_any_call(std::exchange(node->earlier, 0) + stretch);
  }
  if (WhyRecord* why = measuring(node->why)) {
    if (switched_in_.get()) why->add_until(os::thread_usage());
    why->sums[profiles::Usage::calls].add(1);
    why->at_start.reset();
  }
  if (node->marked_on != nullptr && switched_in_.get()) node->marked_on->end();
  node->marked_on = nullptr;
  node->unrecorded = 0;
  node->needs_slow_path = false;
  current_.set(node->parent);

  if (entered_at == 0) return;
  node->entered_at.set(0);
  ring_->push({node, entered_at, now});
  shared_.budgets.check(node->key, ticks_between(entered_at, now));
}

void ThreadState::abandon_open_zones() {
  restart_if_asked();
  abandon_zones_within(paths_.root());
}

void ThreadState::abandon_zones_within(const Node* node) {
  while (current_.get() != node) {
    abandoned_zones_.add(1);
    finish(current_.get());
  }
}

std::size_t ThreadState::depth() const {
  std::uint64_t depth = current_.get()->level;
  for (const Node* node = current_.get(); node != nullptr; node = node->parent) depth += node->unrecorded;
  return static_cast<std::size_t>(depth);
}

void ThreadState::stop_clocks() {
  switched_in_.set(false);
  Ticks now = 0;
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    node->needs_slow_path = true;
    if (node->start.get() <= Node::untimed) continue;
    if (now == 0) now = shared_.clock.now();
    const Ticks stretch = ticks_between(node->start.get(), now);
    node->stop_clock(stretch);
    node->earlier += stretch;
  }
}

void ThreadState::switch_out() {
  restart_if_asked();
  stop_clocks();
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    // The thread's counts mean nothing while another stack runs.
    if (CounterRecord* counts = measuring(node->counters)) host_->counters_->pause(*counts);
    if (WhyRecord* why = measuring(node->why)) why->add_until(os::thread_usage());
    // In a system trace a thread's own zones stay open, and a stack's nest within them while it runs.
    if (node->marked_on != nullptr && identity_.kind == profiles::Thread::Kind::stack) node->marked_on->end();
  }
}

void ThreadState::switch_in(ThreadState& own) {
  host_ = &own;
  restart_if_asked();
  const auto mark_outermost_first = [](const auto& self, Node* node) -> void {
    if (node->parent == nullptr) return;
    self(self, node->parent);
    if (node->marked_on != nullptr && !node->marked_on->begin(node->name)) node->marked_on = nullptr;
  };
  if (identity_.kind == profiles::Thread::Kind::stack)
    mark_outermost_first(mark_outermost_first, current_.get());
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    if (WhyRecord* why = measuring(node->why)) why->at_start = os::thread_usage();
    if (measuring(node->counters) != nullptr) open_counters().resume(*node);
  }
  Ticks now = 0;
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    if (node->start.get() != Node::stopped) continue;
    if (now == 0) now = shared_.clock.now();
    node->start.set(now);
  }
  switched_in_.set(true);
}

bool ThreadState::after_fork(bool survives) {
  // The descriptors are the parent's, and count its thread.
  counters_.reset();
  cpu_wait_before_.reset();
  if (!survives) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) stop_clocks();
    return lock.owns_lock();
  }
  if (identity_.id != 0) identity_.id = os::thread_id();
  // The child's counts begin at zero, and the markers were begun under the parent's id.
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    if (WhyRecord* why = measuring(node->why)) why->at_start.reset();
    if (CounterRecord* counts = measuring(node->counters)) counts->at_start.reset();
    node->marked_on = nullptr;
  }
  return true;
}

void ThreadState::restart_if_asked() {
  if ((flags_.get() & must_restart) == 0) return;
  const std::lock_guard lock(mutex_);
  options_ = next_options_;
  paths_.keep_only(current_.get());
  if (ring_) ring_->clear();
  for (Node* node = current_.get(); node != paths_.root(); node = node->parent) {
    node->calls.set(1);
    node->total.set(0);
    node->earlier = 0;
    node->forget_calls();
    if (node->start.get() > Node::untimed) node->start.set(std::max(node->start.get(), reset_at_));
    node->has_histogram = options_.percentiles;
    node->histogram = options_.percentiles ? std::make_unique<Histogram>() : nullptr;
    node->free_records();
  }
  for (auto* count : {&unmatched_leaves_, &abandoned_zones_, &past_path_cap_, &past_depth_cap_})
    count->set(0);
  flags_.set(flags_.get() & ~must_restart);
}

}  // namespace zonetrace::zones
