// What other threads do with a ThreadState while its owner runs on.
#include <algorithm>

#include "runtime/profiler/thread_state.hpp"

namespace zonetrace::zones {

void ThreadState::rename(std::string name, bool by_user) {
  const std::lock_guard lock(mutex_);
  if (!by_user && (named_by_user_ || name.empty())) return;
  identity_.name = std::move(name);
  named_by_user_ = by_user;
}

void ThreadState::set_mode(ZoneMode mode) {
  const std::lock_guard lock(mutex_);
  std::uint32_t flags = flags_.get() & must_restart;
  if (mode == ZoneMode::sampled) flags |= counting;
  if (mode == ZoneMode::off) flags |= off;
  if (mode == ZoneMode::timed && !shared_.clock.uses_counter()) flags |= without_counter;
  if (shared_.markers.get() != nullptr || shared_.timeline_capacity.get() > 0) flags |= detailed;
  flags_.set(flags);
}

void ThreadState::reset(const ProfilerOptions& options, Ticks now) {
  const std::lock_guard lock(mutex_);
  next_options_ = options;
  reset_at_ = now;
  for (Node* node = paths_.newest(); node != nullptr; node = node->older)
    node->samples = node->sampled_time = node->estimate = 0;
  cpu_wait_before_ = os::cpu_wait(identity_.id);
  flags_.set(flags_.get() | must_restart);
}

bool ThreadState::sample(std::int64_t elapsed) {
  if (!switched_in_.get()) return false;
  const std::lock_guard lock(mutex_);
  Node* node = current_.acquire();
  if (node == paths_.root()) return false;
  ++node->samples;
  node->sampled_time += elapsed;
  for (; node != paths_.root(); node = node->parent) {
    if (node->start.get() == Node::untimed) node->estimate += elapsed;
  }
  return true;
}

std::optional<profiles::CpuWait> ThreadState::cpu_wait() const {
  const std::optional<profiles::CpuWait> now = cpu_wait_before_ ? os::cpu_wait(identity_.id) : std::nullopt;
  if (!now || now->waiting < cpu_wait_before_->waiting) return std::nullopt;
  return profiles::CpuWait{now->observed - cpu_wait_before_->observed,
                           now->waiting - cpu_wait_before_->waiting};
}

ThreadCounts::Path ThreadState::read_path(const Node& node, bool is_open, bool stale) const {
  ThreadCounts::Path path{.parent = node.parent->index};
  Ticks start = Node::stopped;
  // A call that ends between the two reads would be in neither.
  for (int attempt = 0; attempt < 4; ++attempt) {
    path.total = node.total.acquire();
    start = node.start.acquire();
    if (path.total == node.total.get()) break;
  }
  if (stale) path.total = 0;
  if (start > Node::untimed) path.open_time = ticks_between(std::max(start, reset_at_), shared_.clock.now());
  path.total += path.open_time;
  path.measures.calls = stale ? is_open : static_cast<std::int64_t>(node.calls.get());
  path.measures.open_calls = is_open;
  path.measures.total = node.estimate;
  path.measures.samples = node.samples;
  path.measures.sampled_time = node.sampled_time;
  path.measures.estimated = node.estimate > 0 || (start == Node::untimed && path.total == 0);
  return path;
}

ThreadCounts ThreadState::counts() {
  const std::lock_guard lock(mutex_);
  const bool stale = (flags_.get() & must_restart) != 0;
  const Node* next_open = current_.acquire();
  const Node* const newest = paths_.newest();
  ThreadCounts counts{identity_, std::vector<ThreadCounts::Path>(newest->index + 1)};

  // Times first and children before parents, so that they are close to being of one moment.
  for (const Node* node = newest; node != paths_.root(); node = node->older) {
    const bool is_open = node == next_open;
    if (is_open) next_open = node->parent;
    if (is_open || !stale) counts.paths[node->index] = read_path(*node, is_open, stale);
  }
  for (const Node* node = newest; node != paths_.root(); node = node->older) {
    ThreadCounts::Path& path = counts.paths[node->index];
    counts.largest_total = std::max(counts.largest_total, path.total);
    path.name = node->name;
    path.shortest = stale ? Node::never : node->shortest.get();
    path.longest = node->longest.get();
    if (const WhyRecord* why = node->why.acquire(); why && !stale) path.measures.usage = why->usage();
    if (const auto* record = node->counters.acquire(); record && !stale)
      path.measures.counts = record->counts();
    if (!node->histogram || path.shortest > path.longest) continue;
    const auto bucket_of = [](Ticks duration) {
      return Histogram::index_of(std::min(duration, Histogram::longest));
    };
    for (std::size_t i = bucket_of(path.shortest); i <= bucket_of(path.longest); ++i) {
      const std::uint64_t calls = node->histogram->calls[i].get();
      if (calls > 0) path.histogram.emplace_back(Histogram::middle_of(i), calls);
    }
  }
  counts.thread.cpu_wait = cpu_wait();
  if (!stale) {
    counts.notes = counter_notes_;
    counts.oddities = {unmatched_leaves_.get(), abandoned_zones_.get(), past_path_cap_.get(),
                       past_depth_cap_.get()};
  }
  return counts;
}

TimelineRow ThreadState::timeline(const TickScale& scale) {
  const std::lock_guard lock(mutex_);
  TimelineRow row{identity_.name, identity_.id};
  row.cpu_wait = cpu_wait();
  const Ticks copied_at = shared_.clock.now();
  std::vector<Ring::Entry> open;
  for (const Node* node = current_.acquire(); node != paths_.root(); node = node->parent) {
    const Ticks start = node->entered_at.get();
    if (start != 0 && start <= copied_at) open.push_back({node, start, copied_at});
  }
  if (ring_ && (flags_.get() & must_restart) == 0) {
    for (const Ring::Entry& entry : ring_->entries()) {
      // A zone that ended since is among the open ones, or began after them.
      if (entry.end > copied_at) continue;
      std::erase_if(
          open, [&](const Ring::Entry& was) { return was.node == entry.node && was.start == entry.start; });
      row.zones.push_back({entry.node->name, scale.time(entry.start), scale.time(entry.end)});
    }
  }
  for (const Ring::Entry& entry : open) {
    row.zones.push_back({entry.node->name, scale.time(entry.start), scale.time(entry.end), true});
  }
  return row;
}

profiles::Thread ThreadCounts::in_nanoseconds(const TickScale& scale) const {
  profiles::Thread out = thread;
  std::vector<profiles::CallTree::Id> ids(paths.size(), profiles::CallTree::root);
  for (std::size_t i = 1; i < paths.size(); ++i) {
    const Path& path = paths[i];
    // Left over from before a reset, or just being made.
    if (path.measures.calls == 0) continue;
    if (path.parent != 0 && ids[path.parent] == profiles::CallTree::root) continue;
    profiles::Measures measures = path.measures;
    measures.total += scale.duration(path.total);
    measures.open_time = scale.duration(path.open_time);
    if (path.shortest <= path.longest) {
      measures.spread.add_extreme(scale.duration(path.shortest));
      measures.spread.add_extreme(scale.duration(path.longest));
    }
    for (const auto& [duration, calls] : path.histogram) {
      measures.spread.add_bucket({scale.duration(duration), static_cast<std::int64_t>(calls)});
    }
    ids[i] = out.tree.child(ids[path.parent], path.name);
    out.tree.measures(ids[i]).merge(measures);
  }
  out.tree.settle();
  return out;
}

}  // namespace zonetrace::zones
