#include "runtime/profiler/impl.hpp"

#include <algorithm>
#include <utility>

#include "runtime/files/atomic_file.hpp"

namespace zonetrace {
namespace zones {
namespace {

void add_once(std::vector<std::string>& notes, const std::string& note) {
  if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
}

/// A sample every 10 ms stands for ten times as much as one every 1 ms. This counts them anew, as if all had
/// been taken at the run's mean pace.
void even_out_samples(profiles::Data& data) {
  profiles::Sampling& sampling = data.run.sampling;
  sampling.interval = std::max<std::int64_t>(sampling.duration / sampling.ticks, 1);
  std::int64_t carried = sampling.interval / 2;
  for (profiles::Thread& thread : data.threads) {
    for (const profiles::CallTree::Id id : thread.tree.depth_first()) {
      profiles::Measures& measures = thread.tree.measures(id);
      carried += measures.sampled_time;
      measures.samples = carried / sampling.interval;
      carried %= sampling.interval;
    }
  }
}

}  // namespace

ThreadState* ProfilerImpl::add_state(profiles::Thread identity) {
  const std::lock_guard lock(mutex);
  ThreadState* state =
      states.emplace_back(std::make_unique<ThreadState>(shared, options, std::move(identity))).get();
  state->set_mode(mode);
  return state;
}

void ProfilerImpl::release(ThreadState* state) {
  if (!state->drop_reference()) return;
  state->abandon_open_zones();
  const std::lock_guard lock(mutex);
  Clock& clock = shared.clock;
  const ThreadCounts counts = state->counts();
  retired.add_ended(counts.in_nanoseconds(clock.scale_for(counts.largest_total)), counts.oddities);
  for (const std::string& note : counts.notes) add_once(notes, note);
  if (had_timeline) retired.add_ended(state->timeline(clock.fresh_scale()), shared.timeline_capacity.get());
  std::erase_if(states, [&](const auto& known) { return known.get() == state; });
}

void ProfilerImpl::add_note(const std::string& note) {
  const std::lock_guard lock(mutex);
  add_once(notes, note);
}

void ProfilerImpl::update_states() {
  for (const auto& state : states) state->set_mode(mode);
}

void ProfilerImpl::reset(const ProfilerOptions* new_options) {
  const std::lock_guard lock(mutex);
  if (new_options != nullptr) {
    options = *new_options;
    mode = options.mode;
    update_states();
  }
  retired = Retired(options.max_paths);
  sampling = {.interval = sampling.interval};
  interval_changed = false;
  began_at = last_tick_at = steady_now();
  cpu_time_before = os::process_cpu_time();
  const Ticks now = shared.clock.now();
  for (const auto& state : states) state->reset(options, now);
  shared.budgets.reset_counts();
}

std::optional<std::int64_t> ProfilerImpl::cpu_time() const {
  const std::optional<std::int64_t> now = os::process_cpu_time();
  return now && cpu_time_before ? std::optional(*now - *cpu_time_before) : std::nullopt;
}

Result<void> ProfilerImpl::write_timeline(const std::filesystem::path& file) {
  Timeline timeline;
  std::optional<std::int64_t> used;
  {
    const std::lock_guard lock(mutex);
    if (!had_timeline)
      return Error{"there is no timeline: call start_timeline first", ErrorKind::bad_argument};
    const TickScale scale = shared.clock.fresh_scale();
    for (const auto& state : states) timeline.push_back(state->timeline(scale));
    retired.copy_to(timeline);
    used = cpu_time();
  }
  return files::write_whole_file(file, chrome_json(std::move(timeline), os::process_id(), used));
}

}  // namespace zones

Profile Profiler::snapshot() const {
  zones::ProfilerImpl& self = *impl_;
  profiles::Data data;
  std::vector<zones::ThreadCounts> living;
  zones::Ticks largest = 0;

  std::unique_lock lock(self.mutex);
  for (const auto& state : self.states)
    largest = std::max(largest, living.emplace_back(state->counts()).largest_total);
  zones::Clock& clock = self.shared.clock;
  data.run = {.duration = steady_now() - self.began_at,
              .clock = std::string(clock.name()),
              .clock_step = clock.step(),
              .sampling = self.sampling,
              .notes = self.notes};
  data.run.cpu_time = self.cpu_time();
  const zones::TickScale scale = clock.scale_for(largest);
  self.shared.budgets.add_notes(data.run.notes);
  self.retired.copy_to(data);
  const bool samples_are_uneven = self.interval_changed;
  lock.unlock();

  std::vector<profiles::Thread> threads;
  for (const zones::ThreadCounts& counts : living) {
    data.run.oddities.merge(counts.oddities);
    for (const std::string& note : counts.notes) zones::add_once(data.run.notes, note);
    profiles::Thread thread = counts.in_nanoseconds(scale);
    if (thread.tree.path_count() > 0) threads.push_back(std::move(thread));
  }
  data.threads.insert(data.threads.begin(), std::make_move_iterator(threads.begin()),
                      std::make_move_iterator(threads.end()));
  if (samples_are_uneven) zones::even_out_samples(data);
  return Profile(std::move(data));
}

}  // namespace zonetrace
