#include "runtime/profiler/core.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "runtime/files/atomic_file.hpp"
#include "runtime/profiler/sampler.hpp"

namespace zonetrace::zones {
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

Core::Core(std::uint64_t id, std::atomic<ZoneMode>& mode, const ProfilerOptions& options)
    : id_(id), mode_(mode), options_(options), archive_(options.max_paths) {}

// Both threads use the rest, so they go first.
Core::~Core() {
  sampler_.reset();
  budgets_.reset();
}

Lane* Core::add_lane(profiles::Thread identity) {
  const std::lock_guard lock(mutex_);
  Lane* lane =
      lanes_.emplace_back(std::make_unique<Lane>(surroundings_, options_, std::move(identity))).get();
  lane->follow(mode_);
  return lane;
}

void Core::rename(Lane& lane, std::string name, bool by_user) {
  const std::lock_guard lock(mutex_);
  lane.rename(std::move(name), by_user);
}

void Core::release(Lane* lane) {
  if (!lane->let_go()) return;
  lane->abandon_open_zones();
  const std::lock_guard lock(mutex_);
  Clock& clock = surroundings_.clock;
  const LaneCounts counts = lane->counts();
  archive_.add_ended(counts.in_nanoseconds(clock.scale_for(counts.largest_total())), counts.oddities);
  for (const std::string& note : counts.notes) add_once(notes_, note);
  if (had_timeline_)
    archive_.add_ended(lane->timeline(clock.fresh_scale()), surroundings_.timeline_capacity.get());
  std::erase_if(lanes_, [&](const auto& known) { return known.get() == lane; });
}

void Core::add_span(std::string_view track, std::string_view path, std::int64_t start,
                    std::int64_t duration) {
  const std::lock_guard lock(mutex_);
  archive_.add_span(track, path, start, duration, surroundings_.timeline_capacity.get());
}

void Core::add_note(const std::string& note) {
  const std::lock_guard lock(mutex_);
  add_once(notes_, note);
}

void Core::update_lanes() {
  for (const auto& lane : lanes_) lane->follow(mode_);
}

void Core::set_mode(ZoneMode mode) {
  const std::lock_guard lock(mutex_);
  mode_ = mode;
  update_lanes();
}

void Core::reset(const ProfilerOptions* options) {
  const std::lock_guard lock(mutex_);
  if (options != nullptr) {
    options_ = *options;
    mode_ = options->mode;
    update_lanes();
  }
  archive_ = Archive(options_.max_paths);
  sampling_ = {.interval = sampling_.interval};
  interval_changed_ = false;
  began_at_ = last_tick_at_ = steady_nanoseconds();
  cpu_time_before_ = os::process_cpu_time();
  const Ticks now = surroundings_.clock.now();
  for (const auto& lane : lanes_) lane->reset(options_, now);
  if (budgets_) budgets_->reset_counts();
}

std::optional<std::int64_t> Core::cpu_time() const {
  const std::optional<std::int64_t> now = os::process_cpu_time();
  return now && cpu_time_before_ ? std::optional(*now - *cpu_time_before_) : std::nullopt;
}

Profile Core::snapshot() {
  profiles::Data data;
  std::vector<LaneCounts> living;
  Ticks largest = 0;

  std::unique_lock lock(mutex_);
  for (const auto& lane : lanes_)
    largest = std::max(largest, living.emplace_back(lane->counts()).largest_total());
  Clock& clock = surroundings_.clock;
  data.run = {.duration = steady_nanoseconds() - began_at_,
              .clock = std::string(clock.name()),
              .clock_step = clock.step(),
              .sampling = sampling_,
              .notes = notes_};
  data.run.cpu_time = cpu_time();
  const TickScale scale = clock.scale_for(largest);
  if (budgets_) budgets_->add_notes(data.run.notes);
  archive_.copy_to(data);
  const bool samples_are_uneven = interval_changed_;
  lock.unlock();

  std::vector<profiles::Thread> threads;
  for (const LaneCounts& counts : living) {
    data.run.oddities.merge(counts.oddities);
    for (const std::string& note : counts.notes) add_once(data.run.notes, note);
    profiles::Thread thread = counts.in_nanoseconds(scale);
    if (thread.tree.path_count() > 0) threads.push_back(std::move(thread));
  }
  data.threads.insert(data.threads.begin(), std::make_move_iterator(threads.begin()),
                      std::make_move_iterator(threads.end()));
  if (samples_are_uneven) even_out_samples(data);
  return Profile(std::move(data));
}

void Core::tick() {
  const std::lock_guard lock(mutex_);
  const std::int64_t now = steady_nanoseconds();
  const std::int64_t elapsed = now - std::exchange(last_tick_at_, now);
  bool busy = false;
  for (const auto& lane : lanes_) busy = lane->sample(elapsed) || busy;
  ++sampling_.ticks;
  sampling_.busy_ticks += busy ? 1 : 0;
  sampling_.duration += elapsed;
}

Result<void> Core::start_sampling(std::int64_t interval) {
  const std::lock_guard sampler_lock(sampler_mutex_);
  sampler_.reset();
  {
    const std::lock_guard lock(mutex_);
    if (sampling_.ticks > 0 && sampling_.interval != interval) interval_changed_ = true;
    sampling_.interval = interval;
    last_tick_at_ = steady_nanoseconds();
  }
  auto started = start_sampler(interval, [this] { tick(); });
  if (!started) return started.error();
  sampler_ = std::move(*started);
  return {};
}

void Core::stop_sampling() {
  const std::lock_guard lock(sampler_mutex_);
  sampler_.reset();
}

bool Core::is_sampling() {
  const std::lock_guard lock(sampler_mutex_);
  return sampler_ != nullptr;
}

std::uint64_t Core::ticks() {
  const std::lock_guard lock(mutex_);
  return static_cast<std::uint64_t>(sampling_.ticks);
}

void Core::set_timeline_capacity(std::size_t capacity) {
  const std::lock_guard lock(mutex_);
  surroundings_.timeline_capacity.set(capacity);
  had_timeline_ = had_timeline_ || capacity > 0;
  update_lanes();
}

Result<void> Core::write_timeline(const std::filesystem::path& file) {
  Timeline timeline;
  std::optional<std::int64_t> used;
  {
    const std::lock_guard lock(mutex_);
    if (!had_timeline_)
      return Error{"there is no timeline: call start_timeline first", ErrorKind::bad_argument};
    const TickScale scale = surroundings_.clock.fresh_scale();
    for (const auto& lane : lanes_) timeline.push_back(lane->timeline(scale));
    archive_.copy_to(timeline);
    used = cpu_time();
  }
  return files::write_whole_file(file, chrome_json(std::move(timeline), os::process_id(), used));
}

Result<void> Core::set_budget(Budgets::Rule rule) {
  const std::lock_guard lock(mutex_);
  if (!budgets_) {
    budgets_ = std::make_unique<Budgets>([this](const auto& file) { return write_timeline(file); });
    surroundings_.budgets.set(budgets_.get());
  }
  const double limit =
      static_cast<double>(rule.nanoseconds) / surroundings_.clock.fresh_scale().nanoseconds_per_tick;
  if (auto set = budgets_->set(std::move(rule), static_cast<Ticks>(std::min(limit, 0x1p63))); !set)
    return set;
  if (surroundings_.timeline_capacity.get() == 0)
    surroundings_.timeline_capacity.set(Profiler::default_timeline_size);
  had_timeline_ = true;
  update_lanes();
  return {};
}

Result<void> Core::start_markers(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  if (!marker_outputs_.contains(file)) {
    auto opened = os::MarkerOutput::open(file);
    if (!opened) return opened.error();
    marker_outputs_[file] = std::move(*opened);
  }
  surroundings_.markers.set(marker_outputs_[file].get());
  update_lanes();
  return {};
}

void Core::stop_markers() {
  const std::lock_guard lock(mutex_);
  surroundings_.markers.set(nullptr);
  update_lanes();
}

bool Core::settle_for_exit() {
  if (const Budgets* budgets = surroundings_.budgets.acquire()) budgets->flush();
  // Windows ends the other threads before a DLL's exit handlers run, whatever locks they hold.
  for (int waits = 0; !mutex_.try_lock(); ++waits) {
    if (waits == 5000) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  mutex_.unlock();
  return true;
}

void Core::lock_for_fork() {
  sampler_mutex_.lock();
  mutex_.lock();
  if (budgets_) budgets_->mutex.lock();
}

void Core::unlock_after_fork() {
  if (budgets_) budgets_->mutex.unlock();
  mutex_.unlock();
  sampler_mutex_.unlock();
}

void Core::in_forked_child(const std::vector<Lane*>& survivors) {
  // Its thread does not exist here, so it can be neither stopped nor joined.
  [[maybe_unused]] const os::Worker* const abandoned = sampler_.release();
  if (budgets_) budgets_->after_fork();
  // The child's CPU clock begins anew, while its zones do not.
  cpu_time_before_.reset();
  for (auto& lane : lanes_) {
    if (lane->after_fork(std::find(survivors.begin(), survivors.end(), lane.get()) != survivors.end()))
      continue;
    [[maybe_unused]] const Lane* const torn = lane.release();
  }
  std::erase(lanes_, nullptr);
}

}  // namespace zonetrace::zones
