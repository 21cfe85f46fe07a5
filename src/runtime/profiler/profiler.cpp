#include "zonetrace/profiler.hpp"

#include <algorithm>
#include <utility>

#include "runtime/profiler/process.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace {
namespace {

constexpr std::size_t largest_timeline = std::size_t{1} << 24;

void switch_state(zones::ProfilerImpl& impl, zones::ThreadEntries::Entry& entry, zones::ThreadState* to) {
  zones::ThreadState* const from = std::exchange(entry.active, to);
  from->switch_out();
  to->switch_in(*entry.own);
  zones::ThreadState** const cached = zones::find_thread_entries()->cached_default_state;
  if (impl.is_default() && cached != nullptr) *cached = to;
  if (from != entry.own) impl.release(from);
}

}  // namespace

Profiler::Profiler(const Options& options) : mode_(options.mode) {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  impl_ = std::make_unique<zones::ProfilerImpl>(++process.last_profiler_id, mode_, options);
  process.profilers.push_back(impl_.get());
}

Profiler::Profiler(std::uint64_t id, const Options& options)
    : mode_(options.mode), impl_(std::make_unique<zones::ProfilerImpl>(id, mode_, options)) {}

Profiler::~Profiler() {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  std::erase(process.profilers, impl_.get());
}

std::size_t Profiler::depth() const {
  const zones::ThreadEntries::Entry* entry = zones::find_thread_entry(impl_->id);
  return entry != nullptr ? entry->active->depth() : 0;
}

void Profiler::set_mode(ZoneMode mode) {
  const std::lock_guard lock(impl_->mutex);
  mode_ = mode;
  impl_->update_states();
}

void Profiler::reset() { impl_->reset(nullptr); }

void Profiler::reset(const Options& options) { impl_->reset(&options); }

void Profiler::name_thread(std::string_view name) {
  if (const auto* entry = zones::thread_entry(*impl_)) entry->own->rename(std::string(name), true);
}

ZoneStack* Profiler::switch_stack(ZoneStack* stack) {
  zones::ThreadEntries::Entry* entry = zones::thread_entry(*impl_);
  if (entry == nullptr) return nullptr;
  zones::ThreadState* const from = entry->active;
  ZoneStack* const previous = from->stack();
  zones::ThreadState* to = stack != nullptr ? stack->state_ : entry->own;
  if (stack != nullptr && stack == previous) return previous;

  const zones::os::KeepLastError kept;
  if (stack != nullptr && (stack->owner_id_ != impl_->id || !to->try_add_reference())) {
    impl_->add_note(
        "A ZoneStack of another profiler, or one still in use on another thread, was not switched to.");
    to = entry->own;
  }
  if (to != from) switch_state(*impl_, *entry, to);
  return previous;
}

void Profiler::add_span(std::string_view track, std::string_view path,
                        std::chrono::steady_clock::time_point start, std::chrono::nanoseconds duration) {
  if (mode() == ZoneMode::off) return;
  if (duration.count() < 0) return impl_->add_note("Spans with a negative duration were left out.");
  const std::lock_guard lock(impl_->mutex);
  impl_->retired.add_span(track, path, std::chrono::nanoseconds(start.time_since_epoch()).count(),
                          duration.count(), impl_->shared.timeline_capacity.get());
}

Result<void> Profiler::start_timeline(std::size_t zones_per_thread) {
  if (zones_per_thread == 0 || zones_per_thread > largest_timeline) {
    return Error{
        "a timeline keeps from 1 to " + text::format_count(largest_timeline) + " zones of each thread",
        ErrorKind::bad_argument};
  }
  const std::lock_guard lock(impl_->mutex);
  impl_->shared.timeline_capacity.set(zones_per_thread);
  impl_->had_timeline = true;
  impl_->update_states();
  return {};
}

void Profiler::stop_timeline() {
  const std::lock_guard lock(impl_->mutex);
  impl_->shared.timeline_capacity.set(0);
  impl_->update_states();
}

Result<void> Profiler::write_timeline(const std::filesystem::path& file) const {
  return impl_->write_timeline(file);
}

Result<void> Profiler::set_budget(std::string_view zone, std::chrono::nanoseconds budget,
                                  const std::filesystem::path& file, std::size_t max_files) {
  if (budget.count() <= 0 || !file.has_filename()) {
    return Error{"a budget needs a duration above zero and the name of a file", ErrorKind::bad_argument};
  }
  zones::ProfilerImpl& self = *impl_;
  self.outlive_unloading();
  const std::lock_guard lock(self.mutex);
  const double ticks =
      static_cast<double>(budget.count()) / self.shared.clock.fresh_scale().nanoseconds_per_tick;
  const auto limit = static_cast<zones::Ticks>(std::min(ticks, 0x1p63));
  const auto write = [&self](const std::filesystem::path& path) { return self.write_timeline(path); };
  if (auto set = self.shared.budgets.set({std::string(zone), budget.count(), file, max_files}, limit, write);
      !set)
    return set;
  if (self.shared.timeline_capacity.get() == 0) self.shared.timeline_capacity.set(default_timeline_size);
  self.had_timeline = true;
  self.update_states();
  return {};
}

Result<void> Profiler::start_markers(const std::filesystem::path& file) {
  const std::lock_guard lock(impl_->mutex);
  std::unique_ptr<zones::os::MarkerOutput>& output = impl_->marker_outputs[file];
  if (!output) {
    auto opened = zones::os::MarkerOutput::open(file);
    if (!opened) return opened.error();
    output = std::move(*opened);
  }
  impl_->shared.markers.set(output.get());
  impl_->update_states();
  return {};
}

void Profiler::stop_markers() {
  const std::lock_guard lock(impl_->mutex);
  impl_->shared.markers.set(nullptr);
  impl_->update_states();
}

ZoneStack::ZoneStack(Profiler& owner, std::string_view name)
    : owner_id_(zones::ProfilerImpl::of(owner).id),
      state_(zones::ProfilerImpl::of(owner).add_state({std::string(name), profiles::Thread::Kind::stack})) {
  state_->stack() = this;
}

ZoneStack::~ZoneStack() {
  zones::Process& process = zones::process();
  const std::lock_guard lock(process.mutex);
  zones::ProfilerImpl* impl = process.find_profiler(owner_id_);
  if (impl == nullptr) return;
  zones::ThreadEntries::Entry* entry = zones::find_thread_entry(owner_id_);
  state_->stack() = nullptr;
  if (entry != nullptr && entry->active == state_) switch_state(*impl, *entry, entry->own);
  impl->release(state_);
}

}  // namespace zonetrace
