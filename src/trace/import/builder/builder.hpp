#pragma once

#include <array>
#include <limits>
#include <span>

#include "trace/import/builder/app_tracker.hpp"
#include "trace/import/builder/counter_tracker.hpp"
#include "trace/import/builder/cpu_coverage.hpp"
#include "trace/import/builder/cpu_facts.hpp"
#include "trace/import/builder/event.hpp"
#include "trace/import/builder/identity_tracker.hpp"
#include "trace/import/builder/kernel_slice_tracker.hpp"
#include "trace/import/builder/sched_tracker.hpp"
#include "trace/import/builder/slice_tracker.hpp"
#include "trace/import/builder/stated_samples.hpp"

namespace zonetrace::trace {

/// Hands each event to the trackers that it concerns, so that every format gives the same tables.
class Builder {
 public:
  explicit Builder(Model& model) : model_(model) {}

  /// Events come in time order.
  void add(std::span<const Event> events);
  enum class Ties { kernel_first, app_first };
  /// Gives the slice that the event begins or ends, or `none`.
  RowId add_and_find_slice(const Event& event);
  /// Takes all of a trace's app events, in time order, before any kernel event, and merges the two.
  void merge_in(std::vector<AppEvent> events, Ties ties = Ties::kernel_first);
  /// For a trace with no kernel events.
  void add(const AppEvent& event);
  /// What a program calls its thread, or with no tid its process.
  void state_name(const ListedTask& task) { identity_.state_name(task); }
  /// What the recorder found in /proc at this point among the events.
  void list(const ListedTask& task) { identity_.list(task); }
  /// For a reader of a log, whose lines are too many to be events.
  IdentityTracker& identity() { return identity_; }
  bool has_events() const {
    return !model_.events.ts.empty() || !app_events_.empty() || first_app_ts_ != never ||
           polled_.from != never;
  }

  /// The recording says that this CPU exists, even if it logged nothing.
  void add_cpu(CpuId cpu) { cpus_[cpu].exists = true; }
  /// The recording says what kind of CPU this is. Its number is below cpu_limit; the last word stands.
  void add_cpu_facts(const cpu::CoreFacts& facts) {
    add_cpu(static_cast<CpuId>(facts.cpu));
    cpu_facts_[facts.cpu] = facts;
  }
  bool has_cpu_facts() const { return !cpu_facts_.empty(); }
  /// Takes a `# zonetrace ...` line, in which `record` and `convert` say what a format has no place for.
  /// False for any other text.
  bool add_annotation(std::string_view line);
  LostEdges& lost_edges() { return lost_edges_; }
  /// One dump of the kernel's buffers ends at `hole.from`, and the next begins at `hole.to`.
  void add_hole(Interval hole) { holes_.push_back(hole); }
  /// When the last CPU logged its first event.
  Timestamp all_cpus_seen_from() const { return all_cpus_seen_from_; }
  /// Needs an event of either kind.
  void finish(std::span<const ListedTask> listing);

 private:
  struct CpuState {
    bool exists = false;
    bool has_events = false;
    /// Its run of switches that cannot be read, as a row of Model::gaps.
    RowId unreadable = none;
  };

  struct Parties {
    Utid emitter;
    Utid target;
  };

  struct StatedState {
    Timestamp ts;
    std::int32_t tid;
    State state;
    WakerKind waker_kind;
    std::int32_t waker_tid;
    std::uint32_t lost_cpu;
  };

  struct Annotations {
    std::vector<ListedTask> tasks;
    std::vector<Diagnostic> diagnostics;
    std::vector<StatedState> states;
    std::vector<StatedSample> samples;
    std::vector<SliceTracker::Outline> unknown_lengths;
    Timestamp end = no_time;
    /// With their pids.
    std::vector<std::pair<std::int32_t, TimelineFrame>> frames;
  };

  static constexpr Timestamp never = std::numeric_limits<Timestamp>::max();

  void read_state_annotation(std::string_view text);
  void read_frame_annotation(std::string_view text);
  void add_stated_states(std::span<const Event> first_events);
  void add_stated_times();
  void add_carried_diagnostics();
  void add_known_gaps();
  void add_app_events_before(Timestamp ts);
  void add_gap(const Event& event);
  void start_cpu(const Event& event);
  bool is_unreadable(const event::Switch& change) const;
  void add_unreadable_switch(const Event& event);
  /// Stops at a gap, and says how many events it has taken.
  std::size_t track(std::span<const Event> events);
  void store(std::span<const Event> events);
  void add_without_emitter(const Event& event);

  /// For the details that only go to one tracker.
  template <class Detail>
  void apply(const Event& event, Utid emitter, const Detail& detail);
  void apply(const Event& event, Utid emitter, const event::Switch& change);
  void apply(const Event& event, Utid emitter, const event::Wake& wake);
  void apply(const Event& event, Utid emitter, const event::BlockedReason& reason);
  void apply(const Event& event, Utid emitter, const event::NewTask& task);
  void apply(const Event& event, Utid emitter, const event::Begin& begin);
  void apply(const Event& event, Utid emitter, const event::End& end);
  void apply(const Event& event, Utid emitter, const event::Async& async);
  void apply(const Event& event, Utid emitter, const event::Instant& instant);
  void apply(const Event& event, Utid emitter, const event::Counter& counter);
  void apply(const Event& event, Utid emitter, const event::ClockLimits& limits);
  void apply(const Event& event, Utid emitter, const event::ProcessCounter& counter);
  void apply(const Event& event, Utid emitter, const event::MemoryCounter& counter);

  Model& model_;
  IdentityTracker identity_{model_};
  SchedTracker sched_{model_.sched, model_.states};
  SliceTracker slices_{model_};
  KernelSliceTracker kernel_slices_{model_, slices_};
  CounterTracker counters_{model_};
  AppTracker apps_{model_, identity_, slices_, counters_};
  std::vector<AppEvent> app_events_;
  std::size_t app_events_done_ = 0;
  Ties ties_ = Ties::kernel_first;
  /// The next app event goes before any kernel event that is later than this.
  Timestamp next_app_ts_ = never;
  Timestamp first_app_ts_ = never;
  Interval polled_{never, never};
  /// The thread that the current event woke or switched to.
  Utid target_ = none;
  /// Of the events that are tracked and not yet stored: few enough for those to stay in the nearest cache.
  std::array<Parties, 128> parties_;
  PerId<CpuState> cpus_;
  StatedCpuFacts cpu_facts_;
  Annotations annotations_;
  LostEdges lost_edges_;
  std::vector<Interval> holes_;
  std::int64_t unreadable_switches_ = 0;
  Timestamp all_cpus_seen_from_ = no_time;
};

}  // namespace zonetrace::trace
