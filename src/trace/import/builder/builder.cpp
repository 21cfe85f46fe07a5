#include "trace/import/builder/builder.hpp"

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/package_names.hpp"
#include "trace/kernel/counter_units.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/prefetch.hpp"

namespace zonetrace::trace {
namespace {

/// For a trace without kernel events.
/// As a switch. With this many alternatives, std::visit calls through a table, and nothing is inlined.
template <class Visitor, class... Kinds>
[[gnu::always_inline]] inline void visit_inline(const std::variant<Kinds...>& detail,
                                                const Visitor& visitor) {
  (void)((std::holds_alternative<Kinds>(detail) && (visitor(*std::get_if<Kinds>(&detail)), true)) || ...);
}

}  // namespace

void Builder::add(std::span<const Event> events) {
  // An event makes at most two rows of a table, and row numbers have 32 bits.
  constexpr std::size_t event_limit = 2'000'000'000;
  if (model_.events.ts.size() + events.size() > event_limit) {
    throw Failure("more than 2,000,000,000 events, which is the limit; split the file");
  }
  if (!annotations_.states.empty()) add_stated_states(events);
  while (!events.empty()) {
    const std::size_t count = track(events.first(std::min(events.size(), parties_.size())));
    if (count == 0) {
      add_gap(events.front());
      events = events.subspan(1);
    } else {
      store(events.first(count));
      events = events.subspan(count);
    }
  }
}

RowId Builder::add_and_find_slice(const Event& event) {
  track({&event, 1});
  return slices_.take_last_changed();
}

template <class Detail>
void Builder::apply(const Event& event, Utid emitter, const Detail& detail) {
  if constexpr (std::same_as<Detail, event::Rename>) {
    identity_.rename(detail.task, event.cpu, event.ts);
  } else if constexpr (std::same_as<Detail, event::Exit>) {
    identity_.named(detail.task, event.cpu, event.ts);
  } else if constexpr (std::same_as<Detail, event::Free>) {
    identity_.release(detail.task, event.cpu, event.ts);
  } else if constexpr (std::same_as<Detail, event::KernelWork>) {
    kernel_slices_.work(event.ts, event.cpu, emitter, detail);
  } else if constexpr (std::same_as<Detail, event::BinderSend>) {
    kernel_slices_.send(event.ts, emitter, detail);
  } else if constexpr (std::same_as<Detail, event::BinderReceive>) {
    identity_.suggest_process(emitter, kernel_slices_.receive(event.ts, emitter, detail), event.ts);
  } else {
    static_assert(std::is_empty_v<Detail>, "a new kind of detail needs its apply()");
  }
}

std::size_t Builder::track(std::span<const Event> events) {
  std::size_t count = 0;
  for (const Event& event : events) {
    prefetch_to_read_past(&event);
    if (event.ts > next_app_ts_) [[unlikely]] {
      add_app_events_before(event.ts);
    }
    if (std::holds_alternative<event::Gap>(event.detail)) [[unlikely]] {
      break;
    }
    Utid emitter = none;
    if (event.task.tid == no_id) [[unlikely]] {
      add_without_emitter(event);
    } else {
      emitter = identity_.emitter(event);
      if (!cpus_[event.cpu].has_events) [[unlikely]] {
        start_cpu(event);
      }
      visit_inline(event.detail, [&](const auto& detail) { apply(event, emitter, detail); });
    }
    parties_[count++] = {emitter, std::exchange(target_, none)};
  }
  return count;
}

// Column by column, which is quicker than row by row between the trackers' calls.
void Builder::store(std::span<const Event> events) {
  EventColumns& rows = model_.events;
  rows.ts.append(events, [](const Event& event) { return event.ts; });
  rows.cpu.append(events, [](const Event& event) { return event.cpu; });
  rows.kind.append(events, [](const Event& event) { return event.kind; });
  rows.payload.append(events, [](const Event& event) { return event.payload; });
  rows.context.append(events, [](const Event& event) { return event.context; });
  const auto parties = std::span(parties_).first(events.size());
  rows.utid.append(parties, [](Parties both) { return both.emitter; });
  rows.target.append(parties, [](Parties both) { return both.target; });
}

void Builder::merge_in(std::vector<AppEvent> events, Ties ties) {
  ties_ = ties;
  app_events_ = std::move(events);
  add_app_events_before(0);
}

void Builder::add_app_events_before(Timestamp ts) {
  for (; app_events_done_ < app_events_.size(); ++app_events_done_) {
    next_app_ts_ = app_events_[app_events_done_].ts - (ties_ == Ties::app_first ? 1 : 0);
    if (next_app_ts_ >= ts && ts != never) return;
    add(app_events_[app_events_done_]);
  }
  next_app_ts_ = never;
}

void Builder::add(const AppEvent& event) {
  if (is_polled(event)) {
    polled_ = {std::min(polled_.from, event.ts), event.ts};
  } else if (!is_record(event)) {
    first_app_ts_ = std::min(first_app_ts_, event.ts);
  }
  std::uint32_t cpu = none;
  if (const auto* sample = std::get_if<app::Sample>(&event.detail)) cpu = sample->cpu;
  if (const auto* counter = std::get_if<app::Counter>(&event.detail)) cpu = counter->cpu;
  if (cpu != none) cpus_[cpu].exists = true;
  apps_.add(event);
}

void Builder::add_without_emitter(const Event& event) {
  cpus_[event.cpu].exists = true;
  if (const auto* wake = std::get_if<event::Wake>(&event.detail); wake != nullptr && wake->task.tid != 0) {
    target_ = identity_.named(wake->task, event.cpu, event.ts);
    const WakerKind kind = is_interrupt(event.context) ? WakerKind::interrupt : WakerKind::absent;
    sched_.wake(event.ts, target_, {none, kind}, wake->at_waker);
  } else if (const auto* change = std::get_if<event::Switch>(&event.detail)) {
    target_ = identity_.named(change->next, event.cpu, event.ts);
    if (!cpus_[event.cpu].has_events) start_cpu(event);
    sched_.lose_track(event.ts, event.cpu);
    sched_.begin_slice(event.ts, event.cpu, target_, *change);
  }
}

void Builder::start_cpu(const Event& event) {
  cpus_[event.cpu].exists = cpus_[event.cpu].has_events = true;
  all_cpus_seen_from_ = event.ts;
}

// What else the loss touches is left to settle_gaps(), since a CPU tells of it only when it logs again.
void Builder::add_gap(const Event& event) {
  model_.loss_marks.push_back({event.ts, static_cast<RowId>(model_.events.utid.size()), event.cpu});
  cpus_[event.cpu].exists = true;
  sched_.lose_track(event.ts, event.cpu);
  kernel_slices_.abandon_interrupts(event.ts, event.cpu);
}

// Where a vendor has shifted the numbers of events, the recorder reads each field of a switch as nothing.
bool Builder::is_unreadable(const event::Switch& change) const {
  const auto is_blank = [this](Task task) {
    return task.name == none || model_.strings.read_locked(task.name).empty();
  };
  return is_blank(change.prev) && is_blank(change.next);
}

void Builder::add_unreadable_switch(const Event& event) {
  ++unreadable_switches_;
  RowId& gap = cpus_[event.cpu].unreadable;
  if (gap == none || sched_.knows_thread_on(event.cpu)) {
    gap = static_cast<RowId>(model_.gaps.size());
    model_.gaps.push_back({event.ts, event.ts, event.cpu, GapReason::unreadable_switches});
  }
  model_.gaps[gap].to = event.ts;
  sched_.lose_track(event.ts, event.cpu);
}

void Builder::apply(const Event& event, Utid, const event::Switch& change) {
  if ((change.prev.tid | change.next.tid) == 0 && is_unreadable(change)) [[unlikely]] {
    return add_unreadable_switch(event);
  }
  const Utid prev = identity_.named(change.prev, event.cpu, event.ts);
  target_ = identity_.named(change.next, event.cpu, event.ts);
  sched_.switch_threads(event.ts, event.cpu, prev, target_, change);
  if (kernel_slices_.in_interrupt(event.cpu)) kernel_slices_.abandon_interrupts(event.ts, event.cpu);
  if (change.prev_state == State::dead || change.prev_state == State::zombie) {
    identity_.die(prev);
  }
}

void Builder::apply(const Event& event, Utid emitter, const event::Wake& wake) {
  if (wake.task.tid == 0) return;
  target_ = identity_.named(wake.task, event.cpu, event.ts);
  SchedTracker::Waker waker{emitter,
                            event.context == Context::unknown ? WakerKind::unsure : WakerKind::thread};
  if (is_interrupt(event.context) || identity_.is_idle(emitter) || identity_.is_irq_thread(emitter) ||
      identity_.is_irq_thread(target_) || kernel_slices_.in_interrupt(event.cpu)) {
    waker = {none, WakerKind::interrupt};
  }
  sched_.wake(event.ts, target_, waker, wake.at_waker);
}

void Builder::apply(const Event&, Utid, const event::BlockedReason& reason) {
  const Utid utid = identity_.find(reason.tid);
  if (utid != none) sched_.explain_block(utid, reason.function, reason.io_wait);
}

void Builder::apply(const Event& event, Utid emitter, const event::NewTask& task) {
  target_ = identity_.create(task, emitter, event.ts);
  if (target_ != none) sched_.wake(event.ts, target_, {emitter, WakerKind::thread}, true);
}

void Builder::apply(const Event& event, Utid emitter, const event::Begin& begin) {
  identity_.suggest_process(emitter, begin.pid, event.ts);
  slices_.begin(event.ts, slices_.thread_track(emitter), begin.name);
}

void Builder::apply(const Event& event, Utid emitter, const event::End& end) {
  const RowId slice = slices_.end(event.ts, SliceTracker::stack_of(slices_.thread_track(emitter)));
  if (end.has_value_field && slice != none) [[unlikely]] {
    StringId& name = model_.slices.name[slice];
    if (const std::string_view text = model_.strings.read_locked(name); text.ends_with("|0"))
      name = model_.strings.intern(text.substr(0, text.size() - 2));
  }
}

void Builder::apply(const Event& event, Utid emitter, const event::Async& async) {
  const RowId slice = slices_.async(event.ts, identity_.process(async.pid, event.ts), async);
  if (slice != none) model_.async_threads.put(slice, emitter);
}

void Builder::apply(const Event& event, Utid emitter, const event::Instant& instant) {
  SliceTrack track{.kind = SliceKind::instant, .name = instant.track};
  if (instant.track == none) {
    identity_.suggest_process(emitter, instant.pid, event.ts);
    track.utid = emitter;
  } else {
    track.upid = identity_.process(instant.pid, event.ts);
  }
  const RowId slice = slices_.instant(event.ts, slices_.track(track), instant.name);
  if (track.utid == none) model_.async_threads.put(slice, emitter);
}

void Builder::apply(const Event& event, Utid, const event::Counter& counter) {
  if (counter.cpu != none) cpus_[counter.cpu].exists = true;
  const Upid upid = counter.pid > 0 ? identity_.process(counter.pid, event.ts) : none;
  counters_.sample(event.ts, {counter.name, upid, counter.cpu, counter.real}, counter.value);
}

void Builder::apply(const Event& event, Utid, const event::ClockLimits& limits) {
  cpus_[limits.cpu].exists = true;
  counters_.sample(event.ts, {model_.strings.intern("cpu_max_frequency_limit"), none, limits.cpu},
                   limits.value);
  counters_.sample(event.ts, {model_.strings.intern("cpu_min_frequency_limit"), none, limits.cpu},
                   limits.floor);
}

void Builder::apply(const Event& event, Utid emitter, const event::ProcessCounter& counter) {
  const Utid utid =
      counter.task.tid == no_id ? emitter : identity_.named_as_process(counter.task, event.cpu, event.ts);
  if (!identity_.is_idle(utid)) counters_.sample_process_of(event.ts, utid, counter.name, counter.value);
}

void Builder::apply(const Event& event, Utid emitter, const event::MemoryCounter& counter) {
  const Utid utid = counters_.owner_of(counter, emitter, identity_);
  if (utid != none && !identity_.is_idle(utid))
    counters_.sample_process_of(event.ts, utid, counter.name, counter.value);
}

void Builder::add_known_gaps() {
  for (const Cpu& cpu : model_.cpus) {
    const RowId gap = cpus_[cpu.id].unreadable;
    if (gap != none && !sched_.knows_thread_on(cpu.id)) model_.gaps[gap].to = model_.last_ts();
  }
  model_.add_diagnostic(
      {"unreadable_switches", unreadable_switches_, Harm::answers_may_be_wrong,
       text::format_count(unreadable_switches_, "sched_switch event") +
           " with no names and pid 0 on both sides, so the use of the CPUs is unknown",
       "The recorder misread this kernel's events; record with atrace, which has the kernel print them."});
  // Dumps of different CPUs or instances may follow each other too, and then fill each other's holes.
  const TimeColumn& times = model_.events.ts;
  for (const Interval hole : holes_) {
    const std::size_t next = times.started_by(hole.from);
    if (next < times.size() && times[next] == hole.to)
      model_.gaps.push_back({hole.from, hole.to, none, GapReason::between_dumps});
  }
  add_edge_gaps(model_, lost_edges_);
}

void Builder::finish(std::span<const ListedTask> listing) {
  add_app_events_before(never);
  apps_.finish();
  if (!model_.payloads) model_.hold_payload("");
  model_.span = {first_app_ts_, apps_.last_ts()};
  if (const auto& times = model_.events.ts; !times.empty()) {
    model_.span = {std::min(first_app_ts_, times[0]), std::max(apps_.last_ts(), times[times.size() - 1])};
  }
  // Polled counters often have a buffer of their own, which reaches much further back than the scheduler's.
  if (polled_.from != never && model_.sched.ts.empty())
    model_.span = {std::min(model_.span.first, polled_.from), std::max(model_.span.second, polled_.to)};
  // It has nothing but records.
  if (model_.span.first == never && !app_events_.empty())
    model_.span = {app_events_.front().ts, app_events_.back().ts};
  if (model_.span.first == never && model_.log.size() != 0)
    model_.span = {model_.log.ts[0], model_.log.ts[model_.log.size() - 1]};
  // A list of packages has no time.
  if (model_.span.first == never) model_.span = {};
  if (!model_.states.ts.empty()) model_.span.first = std::min(model_.span.first, model_.states.ts[0]);
  add_stated_times();
  annotations_.tasks.insert(annotations_.tasks.begin(), listing.begin(), listing.end());
  identity_.finish(annotations_.tasks);
  model_.count_threads_of_processes();
  counters_.finish();
  for (const StatedSample& sample : annotations_.samples) {
    if (sample.track.cpu != none) cpus_[sample.track.cpu].exists = true;
  }
  add_stated_samples(std::move(annotations_.samples), model_);
  for (CounterTrack& track : model_.counter_tracks) {
    if (const std::string_view unit = kernel::unit_of(model_, track); !unit.empty())
      track.unit = model_.strings.intern(unit);
  }
  complete_package_names(model_);
  name_processes_by_layers(model_);
  for (std::uint32_t cpu = 0; cpu < cpus_.size(); ++cpu) {
    if (cpus_[cpu].exists) model_.cpus.push_back({.id = static_cast<CpuId>(cpu)});
  }
  add_known_gaps();
  sched_.finish(model_);
  slices_.finish(model_, annotations_.unknown_lengths);
  apply_cpu_facts(model_, cpu_facts_);
  add_carried_diagnostics();
}

}  // namespace zonetrace::trace
