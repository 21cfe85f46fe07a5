#include "trace/export/cut/cut.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/export/annotations.hpp"
#include "trace/export/cut/replay.hpp"
#include "trace/import/gaps/gaps.hpp"
#include "trace/kernel/event_text.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Finds the slice or counter sample that each kernel event made or ended. A model does not store that, so a
/// builder of its own pairs the events again. It must be shown, in order, every such event from some time on.
class EventRows {
 public:
  EventRows(const Model& model, const Choice& choice)
      : model_(model), choice_(choice), from_app_(app_slices_of(model)) {}

  /// Whether the event's row is chosen. Empty for an event that is of no row, such as a marker of free text.
  std::optional<bool> is_chosen(const KernelEvent& source) {
    // This builder sees no births or deaths, so a thread goes by an id that is never reused.
    Event event{.ts = source.ts,
                .task = {source.utid == none ? no_id : static_cast<std::int32_t>(source.utid + 1), none},
                .tgid = no_id,
                .cpu = source.cpu};
    decoder_.decode_unpadded(*source.type, source.payload, event);
    if (std::holds_alternative<std::monostate>(event.detail)) return std::nullopt;
    if (const auto value = event::value_of(event.detail)) {
      const RowId sample = next_sample(event.ts, *value);
      if (const auto* limits = std::get_if<event::ClockLimits>(&event.detail)) {
        const RowId floor = next_sample(event.ts, limits->floor);
        if (floor != none && choice_.counters[floor]) return true;
      }
      if (!std::holds_alternative<event::MemoryCounter>(event.detail))
        return sample != none && choice_.counters[sample];
      if (sample == none) return std::nullopt;
      // A thread that is gone before the cut would seem to live on, and own a memory that is another's by
      // then.
      return choice_.counters[sample] && model_.threads[source.utid].last_ts >= choice_.range.from;
    }
    const RowId slice = builder_.add_and_find_slice(event);
    if (slice == slices_.size()) slices_.push_back(next_slice(event.ts));
    return slice != none && slices_[slice] != none && choice_.slices[slices_[slice]];
  }

 private:
  // Rows were made in the order of their events.
  RowId next_slice(Timestamp ts) {
    const auto& times = model_.slices.ts;
    while (next_slice_ < times.size() && (times[next_slice_] < ts || from_app_[next_slice_])) ++next_slice_;
    return next_slice_ < times.size() && times[next_slice_] == ts ? next_slice_++ : none;
  }

  RowId next_sample(Timestamp ts, std::int64_t value) {
    const auto& times = model_.counters.ts;
    while (next_sample_ < times.size() &&
           (times[next_sample_] < ts || model_.counter_track(next_sample_).from_app))
      ++next_sample_;
    const bool is_it = next_sample_ < times.size() && times[next_sample_] == ts &&
                       model_.counters.value[next_sample_] == value;
    return is_it ? next_sample_++ : none;
  }

  const Model& model_;
  const Choice& choice_;
  const std::vector<bool> from_app_;
  Model rebuilt_;
  Builder builder_{rebuilt_};
  PayloadDecoder decoder_{rebuilt_.strings};
  /// For each slice of `rebuilt_`, the model's.
  std::vector<RowId> slices_;
  RowId next_slice_ = 0;
  RowId next_sample_ = 0;
};

/// Hands the replay the kernel events that make the chosen rows.
class EventCutter {
 public:
  EventCutter(const Selector& selector, const Choice& choice, Replay& replay)
      : model_(selector.model()),
        selector_(selector),
        choice_(choice),
        replay_(replay),
        events_(model_),
        rows_(model_, choice) {}

  void run() {
    const auto& times = model_.events.ts;
    const std::vector<RowId> switches = switches_in_force();
    Timestamp first_needed = choice_.range.from;
    const auto reach_back = [&](const std::vector<bool>& chosen, const TimeColumn& column) {
      const auto first = std::find(chosen.begin(), chosen.end(), true);
      if (first != chosen.end()) first_needed = std::min(first_needed, column[first - chosen.begin()]);
    };
    reach_back(choice_.slices, model_.slices.ts);
    reach_back(choice_.counters, model_.counters.ts);

    const std::vector<RowId> states = states_in_force(choice_.range.from);
    for (const RowId row : states) replay_.add_annotations(state_annotation(model_, row, choice_.range.from));
    if (model_.fact("scope") == "command") restate_followed_threads();
    bool has_begun = false;
    for_each_event_and_gap(
        model_,
        [&](RowId row) {
          if (times[row] >= choice_.range.to) return;
          if (times[row] >= choice_.range.from && !std::exchange(has_begun, true))
            restate_blocked_reasons(states);
          if (switches[model_.events.cpu[row]] == row) return restate_running(row);
          if (times[row] >= first_needed) consider(row);
        },
        [&](const LossMark& gap) {
          if (choice_.covers(gap.ts) && selector_.cpu_passes(gap.cpu)) replay_.add(gap);
        });
    if (choice_.range.to <= model_.last_ts()) restate_blocked_reasons(states_in_force(choice_.range.to));
  }

 private:
  /// For each CPU, the event that began the sched slice in which the cut starts.
  std::vector<RowId> switches_in_force() const {
    const Timestamp from = choice_.range.from;
    std::vector<bool> busy(cpu_slots(model_));
    const SchedColumns& sched = model_.sched;
    for (RowId row = 0; row < sched.ts.size() && sched.ts[row] < from; ++row)
      busy[sched.cpu[row]] = sched.dur[row].is_open() || known_part_of_sched(model_, row).to >= from;
    std::vector<RowId> switches(busy.size(), none);
    const EventColumns& rows = model_.events;
    for (RowId row = 0; row < rows.ts.size() && rows.ts[row] < from; ++row) {
      if (events_.type_of_row(row).role == kernel::Role::sched_switch && rows.target[row] != none &&
          busy[rows.cpu[row]] && selector_.cpu_passes(rows.cpu[row])) {
        switches[rows.cpu[row]] = row;
      }
    }
    return switches;
  }

  /// Those of the threads that are off the CPUs just before then.
  std::vector<RowId> states_in_force(Timestamp ts) const {
    const StateColumns& states = model_.states;
    std::vector<RowId> rows;
    for (RowId row = 0; row < states.ts.size() && states.ts[row] < ts; ++row) {
      const State state = states.state[row];
      if (state > State::running && state != State::dead && state != State::zombie &&
          is_measured(model_.threads[states.utid[row]]) && known_part_of_state(model_, row).to >= ts)
        rows.push_back(row);
    }
    return rows;
  }

  /// The kernel logs the reason at one end of a sleep, and without it a wait for I/O reads as another kind.
  void restate_blocked_reasons(const std::vector<RowId>& rows) {
    const Timestamp ts = replay_.last_event_ts();
    const StateColumns& states = model_.states;
    for (const RowId row : rows) {
      if (!last_ || states.state[row] != State::uninterruptible || states.io_wait(row) == IoWait::unknown)
        continue;
      const StringId function = states.blocked_function(row);
      add_made_up({ts, last_->cpu, last_->utid, Context::task, "sched_blocked_reason"},
                  {{model_.threads[states.utid[row]].tid},
                   {states.io_wait(row) == IoWait::yes},
                   {.text = function == none ? "0x0" : model_.strings[function]}});
    }
  }

  /// From idle, because the thread that really left may have done anything since.
  void restate_running(RowId row) {
    KernelEvent event = events_.read(row);
    const Event::Detail detail = events_.decode(event);
    const auto* change = std::get_if<event::Switch>(&detail);
    if (change == nullptr) return;
    event.utid = none;
    last_ = KernelEvent{event.ts, event.cpu, model_.events.target[row]};
    const std::string idle = fmt::format("swapper/{}", event.cpu);
    add_made_up(event, {{.text = idle},
                        {0},
                        {120},
                        {.text = name_of(State::runnable)},
                        {.text = events_.name_of(change->next)},
                        {change->next.tid},
                        {change->priority}});
  }

  /// A recording of one command knows that command's threads by their being created or renamed.
  void restate_followed_threads() {
    for (Utid utid = 0; utid < model_.threads.size() && !model_.events.ts.empty(); ++utid) {
      const Thread& thread = model_.threads[utid];
      const Timestamp from = choice_.range.from;
      if (!is_measured(thread) || thread.name == none || thread.first_ts >= from || thread.last_ts < from)
        continue;
      const kernel::Value name{.text = model_.strings[thread.name]};
      add_made_up({from, model_.events.cpu[0], utid, Context::task, "task_rename"},
                  {{thread.tid}, name, name, {0}});
    }
  }

  void add_made_up(KernelEvent event, const kernel::Values& fields) {
    event.type = &kernel::type_named(event.name);
    std::string payload;
    print(*event.type, fields, payload);
    event.payload = payload;
    replay_.add(event);
  }

  void consider(RowId row) {
    const EventColumns& rows = model_.events;
    const kernel::EventType& type = events_.type_of_row(row);
    const bool in_view = choice_.covers(rows.ts[row]) && selector_.cpu_passes(rows.cpu[row]);
    const bool passes =
        in_view && choice_.event_kinds[rows.kind[row]] && selector_.thread_passes(rows.utid[row]);
    if (in_view && type.is_scheduling()) {
      const Utid running = type.role == kernel::Role::sched_switch ? rows.target[row] : rows.utid[row];
      if (running != none) last_ = KernelEvent{rows.ts[row], rows.cpu[row], running};
    }
    // Scheduling is kept for every thread: a CPU's switches only make sense as an unbroken chain.
    if (type.is_scheduling() || !type.has_meaning()) {
      if (type.is_scheduling() ? in_view : passes) replay_.add(events_.read(row));
      return;
    }
    const KernelEvent event = events_.read(row);
    // A counter's events can be asked for by their own name too.
    const bool is_named = passes && !event.type->counters.empty() && !selector_.filter().names.empty();
    if (rows_.is_chosen(event).value_or(passes) || is_named) replay_.add(event);
  }

  const Model& model_;
  const Selector& selector_;
  const Choice& choice_;
  Replay& replay_;
  KernelEvents events_;
  EventRows rows_;
  /// Who is running where the last event was added, to stand as the emitter of one that is made up.
  std::optional<KernelEvent> last_;
};

/// As flags, with the times on the trace's clock.
std::string describe_cut(const Selector& selector) {
  const Filter& filter = selector.filter();
  std::vector<std::string> flags;
  for (const std::string& name : filter.processes) flags.push_back("--process " + name);
  for (const std::string& name : filter.threads) flags.push_back("--thread " + name);
  for (const std::string& name : filter.names) flags.push_back("--name " + name);
  if (!filter.cpus.empty()) flags.push_back(fmt::format("--cpu {}", fmt::join(filter.cpus, ",")));
  if (filter.from)
    flags.push_back("--from " + text::format_timestamp(selector.from(), selector.from() % 1000 != 0));
  if (filter.to) flags.push_back("--to " + text::format_timestamp(selector.to(), selector.to() % 1000 != 0));
  const std::string_view earlier = selector.model().fact("cut");
  return fmt::format("{}{}{}", earlier, earlier.empty() ? "" : ", then ", fmt::join(flags, " "));
}

/// What the events of a cut cannot show: its gaps, and which of its slices it holds only in part.
std::string annotations_on_losses(const Selector& selector, const Choice& choice) {
  const Model& m = selector.model();
  std::string annotations;
  for (const Gap& gap : m.gaps) {
    if (gap.span().overlaps(choice.range)) annotations += gap_annotation(gap);
  }
  for (const Cpu& cpu : m.cpus) {
    if (!selector.cpu_passes(cpu.id) && !m.sched.ts.empty())
      annotations += gap_annotation({m.first_ts(), m.last_ts(), cpu.id, GapReason::cut});
  }
  for (const RowId slice : choice.clipped)
    annotations += unknown_length_annotation(m, slice, choice.range.from);
  for (RowId slice = 0; slice < choice.slices.size(); ++slice) {
    if (choice.slices[slice] && m.slices.dur[slice].is_lost())
      annotations += unknown_length_annotation(m, slice, choice.range.from);
  }
  return annotations + end_annotation(m, std::min(choice.range.to - 1, m.last_ts()));
}

/// The program alone: its arguments may hold a token or a path.
std::string_view program_of(std::string_view command) { return take_word(command); }

void remove_private_text(Model& model, const Disguise& disguise, const CutOptions& options) {
  for (auto& [name, value] : model.metadata) {
    if (name == "command" && !options.keep_arguments) value = std::string(program_of(value));
  }
  if (disguise.hidden_threads() == 0) return;
  for (Diagnostic& diagnostic : model.diagnostics)
    diagnostic.detail = disguise.text(without_quote(diagnostic.detail));
}

}  // namespace

std::shared_ptr<const Model> cut_model(const std::shared_ptr<const Model>& source, const Filter& filter,
                                       const CutOptions& options, std::vector<std::string>& notes) {
  Selector selector(*source, filter);
  const bool hides_arguments =
      !options.keep_arguments && source->fact("command") != program_of(source->fact("command"));
  if (selector.passes_everything() && !hides_arguments) return source;
  const Choice choice = choose(selector, options.whole_slices);
  const Disguise disguise(selector, options.keep_names);
  Replay replay(*source, choice, disguise);
  replay.add_annotations(recording_annotations(*source) + annotations_on_losses(selector, choice));
  replay.add_annotations(task_annotations(
      *source, choice.range.to, [&](Upid upid) { return disguise.process_name(upid); },
      [&](Utid utid) { return disguise.thread_name(utid); }));
  EventCutter(selector, choice, replay).run();
  std::unique_ptr<Model> model = std::move(replay).finish();
  remove_private_text(*model, disguise, options);
  if (!selector.passes_everything()) {
    std::erase_if(model->metadata, [](const auto& fact) { return fact.first == "cut"; });
    model->add_fact("cut", describe_cut(selector));
  }
  settle_gaps(*model);

  notes = selector.notes(false);
  const auto began_earlier = [&](RowId slice) { return source->slices.ts[slice] < choice.range.from; };
  const std::set<RowId> clipped(choice.clipped.begin(), choice.clipped.end());
  if (const auto count = std::ranges::count_if(clipped, began_earlier); count > 0) {
    std::erase_if(model->diagnostics,
                  [](const Diagnostic& earlier) { return earlier.name == clipped_slices; });
    model->add_diagnostic(
        {std::string(clipped_slices), count, Harm::harmless,
         text::format_count(count, "slice") + " began before the cut, and so no duration is given"});
    notes.push_back(model->diagnostics.back().detail);
  }
  const auto left_out =
      std::ranges::count_if(source->cpus, [&](const Cpu& cpu) { return !selector.cpu_passes(cpu.id); });
  model->add_diagnostic(
      {"cut_cpus", source->sched.ts.empty() ? 0 : left_out, Harm::answers_may_be_wrong,
       fmt::format("a cut left out {}, so a thread's state is known only while it runs on another",
                   text::format_count(left_out, "CPU"))});
  if (disguise.hidden_threads() > 0 && !model->sched.ts.empty())
    notes.emplace_back(
        "other apps are kept as the holders of CPUs, under neutral names; --keep-names keeps their own");
  return model;
}

}  // namespace zonetrace::trace::exporting
