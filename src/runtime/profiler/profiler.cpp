#include "zonetrace/profiler.hpp"

#include <algorithm>
#include <utility>

#include "runtime/profiler/process.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace {
namespace {

constexpr std::chrono::nanoseconds shortest_sampling_interval = std::chrono::microseconds(10);
constexpr std::chrono::nanoseconds longest_sampling_interval = std::chrono::hours(1);
constexpr std::size_t largest_timeline = std::size_t{1} << 24;

/// A thread that the default profiler starts runs this module's code until the process ends.
void outlive_unloading(const zones::Core& core) {
  if (core.is_default()) zones::os::keep_module_loaded();
}

void switch_lane(zones::Core& core, zones::ThreadLanes::Entry& entry, zones::Lane* to) {
  zones::Lane* const from = std::exchange(entry.active, to);
  from->switch_out();
  to->switch_in(*entry.own);
  zones::Lane** const cached = zones::find_thread_lanes()->cached_default_lane;
  if (core.is_default() && cached != nullptr) *cached = to;
  if (from != entry.own) core.release(from);
}

}  // namespace

Profiler::Profiler(const Options& options) : mode_(options.mode) {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  core_ = std::make_unique<zones::Core>(++process.last_profiler_id, mode_, options);
  process.cores.push_back(core_.get());
}

Profiler::Profiler(std::uint64_t id, const Options& options)
    : mode_(options.mode), core_(std::make_unique<zones::Core>(id, mode_, options)) {}

Profiler::~Profiler() {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  std::erase(process.cores, core_.get());
}

std::size_t Profiler::depth() const {
  zones::ThreadLanes* lanes = zones::find_thread_lanes();
  const zones::ThreadLanes::Entry* entry = lanes != nullptr ? lanes->find(core_->id()) : nullptr;
  return entry != nullptr ? entry->active->depth() : 0;
}

void Profiler::set_mode(ZoneMode mode) { core_->set_mode(mode); }

Result<void> Profiler::start_sampling(std::chrono::nanoseconds interval) {
  if (interval < shortest_sampling_interval || interval > longest_sampling_interval) {
    return Error{"cannot sample every " + text::format_duration(interval.count()) +
                     ": give an interval from 10 us to 1 hour",
                 ErrorKind::bad_argument};
  }
  outlive_unloading(*core_);
  return core_->start_sampling(interval.count());
}

void Profiler::stop_sampling() { core_->stop_sampling(); }

bool Profiler::is_sampling() const { return core_->is_sampling(); }

std::uint64_t Profiler::ticks() const { return core_->ticks(); }

Profile Profiler::snapshot() const { return core_->snapshot(); }

void Profiler::reset() { core_->reset(nullptr); }

void Profiler::reset(const Options& options) { core_->reset(&options); }

void Profiler::name_thread(std::string_view name) {
  if (const auto* entry = zones::thread_entry(*core_)) core_->rename(*entry->own, std::string(name), true);
}

ZoneStack* Profiler::switch_stack(ZoneStack* stack) {
  zones::ThreadLanes::Entry* entry = zones::thread_entry(*core_);
  if (entry == nullptr) return nullptr;
  zones::Lane* const from = entry->active;
  ZoneStack* const previous = from->stack();
  zones::Lane* to = stack != nullptr ? stack->lane_ : entry->own;
  if (stack != nullptr && stack == previous) return previous;

  const zones::os::KeepLastError kept;
  if (stack != nullptr && (stack->owner_id_ != core_->id() || !to->try_hold())) {
    core_->add_note(
        "A ZoneStack of another profiler, or one still in use on another thread, was not switched to.");
    to = entry->own;
  }
  if (to != from) switch_lane(*core_, *entry, to);
  return previous;
}

void Profiler::add_span(std::string_view track, std::string_view path,
                        std::chrono::steady_clock::time_point start, std::chrono::nanoseconds duration) {
  if (mode() == ZoneMode::off) return;
  if (duration.count() < 0) return core_->add_note("Spans with a negative duration were left out.");
  core_->add_span(track, path, zones::nanoseconds_of(start), duration.count());
}

Result<void> Profiler::start_timeline(std::size_t zones_per_thread) {
  if (zones_per_thread == 0 || zones_per_thread > largest_timeline) {
    return Error{
        "a timeline keeps from 1 to " + text::format_count(largest_timeline) + " zones of each thread",
        ErrorKind::bad_argument};
  }
  core_->set_timeline_capacity(zones_per_thread);
  return {};
}

void Profiler::stop_timeline() { core_->set_timeline_capacity(0); }

Result<void> Profiler::write_timeline(const std::filesystem::path& file) const {
  return core_->write_timeline(file);
}

Result<void> Profiler::set_budget(std::string_view zone, std::chrono::nanoseconds budget,
                                  const std::filesystem::path& file, std::size_t max_files) {
  if (budget.count() <= 0 || !file.has_filename()) {
    return Error{"a budget needs a duration above zero and the name of a file", ErrorKind::bad_argument};
  }
  outlive_unloading(*core_);
  return core_->set_budget({std::string(zone), budget.count(), file, max_files});
}

Result<void> Profiler::start_markers(const std::filesystem::path& file) { return core_->start_markers(file); }

void Profiler::stop_markers() { core_->stop_markers(); }

ZoneStack::ZoneStack(Profiler& owner, std::string_view name)
    : owner_id_(zones::Core::of(owner).id()),
      lane_(zones::Core::of(owner).add_lane({std::string(name), profiles::Thread::Kind::stack})) {
  lane_->stack() = this;
}

ZoneStack::~ZoneStack() {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  zones::Core* core = process.find_core(owner_id_);
  if (core == nullptr) return;
  zones::ThreadLanes* lanes = zones::find_thread_lanes();
  zones::ThreadLanes::Entry* entry = lanes != nullptr ? lanes->find(owner_id_) : nullptr;
  lane_->stack() = nullptr;
  if (entry != nullptr && entry->active == lane_) switch_lane(*core, *entry, entry->own);
  core->release(lane_);
}

}  // namespace zonetrace
