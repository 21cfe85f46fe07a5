#include "trace/export/cut/cut.hpp"

#include <fmt/format.h>

#include "runtime/text/quantities.hpp"
#include "trace/export/cut/event_rows.hpp"
#include "trace/export/cut/replay.hpp"
#include "trace/export/remarks.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// Hands the replay the kernel events that make the chosen rows.
class EventCutter {
 public:
  EventCutter(const Selector& selector, const Choice& choice, Replay& replay)
      : model_(selector.model()),
        selector_(selector),
        choice_(choice),
        replay_(replay),
        events_(model_),
        rows_(model_) {}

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

    if (model_.fact("scope") == "command") restate_followed_threads();
    for_each_event_and_gap(
        model_,
        [&](RowId row) {
          if (times[row] >= choice_.range.to) return;
          if (switches[model_.events.cpu[row]] == row) return restate_running(row);
          if (times[row] >= first_needed) consider(row);
        },
        [&](const EventGap& gap) {
          if (choice_.covers(gap.ts) && selector_.cpu_passes(gap.cpu)) replay_.add(gap);
        });
  }

 private:
  /// For each CPU, the event that began the stay in which the cut starts.
  std::vector<RowId> switches_in_force() const {
    const Timestamp from = choice_.range.from;
    std::vector<bool> busy(cpu_slots(model_));
    const SchedColumns& stays = model_.sched;
    for (RowId row = 0; row < stays.ts.size() && stays.ts[row] < from; ++row)
      busy[stays.cpu[row]] = stays.dur[row].is_open() || stays.dur[row].extent() > from - stays.ts[row];
    std::vector<RowId> switches(busy.size(), none);
    const EventColumns& rows = model_.events;
    for (RowId row = 0; row < rows.ts.size() && rows.ts[row] < from; ++row) {
      if (events_.decoding_of_row(row) == Decoding::sched_switch && rows.target[row] != none &&
          busy[rows.cpu[row]] && selector_.cpu_passes(rows.cpu[row])) {
        switches[rows.cpu[row]] = row;
      }
    }
    return switches;
  }

  /// From idle, because the thread that really left may have done anything since.
  void restate_running(RowId row) {
    KernelEvent event = events_.read(row);
    const Event::Detail detail = events_.decode(event);
    const auto* change = std::get_if<event::Switch>(&detail);
    if (change == nullptr) return;
    event.utid = none;
    add_made_up(event, switch_payload({fmt::format("swapper/{}", event.cpu), 0, 120}, State::runnable,
                                      {events_.name_of(change->next), change->next.tid, change->priority}));
  }

  /// A recording of one command knows that command's threads by their being created or renamed.
  void restate_followed_threads() {
    for (Utid utid = 0; utid < model_.threads.size() && !model_.events.ts.empty(); ++utid) {
      const Thread& thread = model_.threads[utid];
      const Timestamp from = choice_.range.from;
      if (!is_measured(thread) || thread.name == none || thread.first_ts >= from || thread.last_ts < from)
        continue;
      add_made_up({from, model_.events.cpu[0], utid, Context::task, "task_rename", "", Decoding::rename},
                  fmt::format("pid={0} oldcomm={1} newcomm={1} oom_score_adj=0", thread.tid,
                              model_.strings[thread.name]));
    }
  }

  void add_made_up(KernelEvent event, std::string payload) {
    const std::size_t size = payload.size();
    event.payload = std::string_view(payload.append(scan::padding, '\0')).substr(0, size);
    replay_.add(event);
  }

  void consider(RowId row) {
    const EventColumns& rows = model_.events;
    const Decoding decoding = events_.decoding_of_row(row);
    const bool in_view = choice_.covers(rows.ts[row]) && selector_.cpu_passes(rows.cpu[row]);
    const bool passes =
        in_view && choice_.event_kinds[rows.kind[row]] && selector_.thread_passes(rows.utid[row]);
    // Scheduling is kept for every thread: a CPU's switches only make sense as an unbroken chain.
    if (is_scheduling(decoding) || decoding == Decoding::opaque) {
      if (is_scheduling(decoding) ? in_view : passes) replay_.add(events_.read(row));
      return;
    }
    const KernelEvent event = events_.read(row);
    const Event::Detail detail = events_.decode(event);
    if (std::holds_alternative<std::monostate>(detail)) {
      if (passes) replay_.add(event);
    } else if (std::holds_alternative<event::Counter>(detail)) {
      if (const RowId sample = rows_.next_sample(event.ts); sample != none && choice_.counters[sample])
        replay_.add(event);
    } else if (const RowId slice = rows_.slice_of(event, detail); slice != none && choice_.slices[slice]) {
      replay_.add(event);
    }
  }

  const Model& model_;
  const Selector& selector_;
  const Choice& choice_;
  Replay& replay_;
  KernelEvents events_;
  EventRows rows_;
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

Diagnostic clipping_of(const Model& source, const Choice& choice) {
  std::int64_t count = 0;
  for (RowId row = 0; row < choice.slices.size() && source.slices.ts[row] < choice.range.from; ++row)
    count += choice.slices[row] ? 1 : 0;
  return {std::string(clipped_slices), count, Harm::harmless,
          fmt::format("{} began before the cut, and took longer than it shows",
                      text::format_count(count, "slice")),
          "Cut again with --whole-slices."};
}

}  // namespace

std::shared_ptr<const Model> cut_model(const std::shared_ptr<const Model>& source, const Filter& filter,
                                       const CutOptions& options, std::vector<std::string>& notes) {
  Selector selector(*source, filter);
  if (selector.passes_everything()) return source;
  const Choice choice = choose(selector, options.whole_slices);
  Replay replay(*source, choice, selector);
  EventCutter(selector, choice, replay).run();
  std::unique_ptr<Model> model =
      std::move(replay).finish(recording_remarks(*source) + task_remarks(*source, choice.range.to));

  std::erase_if(model->metadata, [](const auto& fact) { return fact.first == "cut"; });
  model->add_fact("cut", describe_cut(selector));
  notes = selector.notes(false);
  if (const Diagnostic clipping = clipping_of(*source, choice); clipping.count > 0) {
    std::erase_if(model->diagnostics,
                  [](const Diagnostic& earlier) { return earlier.name == clipped_slices; });
    model->add_diagnostic(clipping);
    notes.push_back(clipping.detail +
                    (options.whole_slices ? "" : "; --whole-slices widens the cut to hold them"));
  }
  const auto left_out = std::count_if(source->cpus.begin(), source->cpus.end(),
                                      [&](const Cpu& cpu) { return !selector.cpu_passes(cpu.id); });
  model->add_diagnostic({"cut_cpus", model->sched.ts.empty() ? 0 : left_out, Harm::answers_may_be_wrong,
                         fmt::format("a cut left out {}, so a thread may seem asleep while it ran there",
                                     text::format_count(left_out, "CPU"))});
  if (!model->sched.ts.empty() && !(filter.processes.empty() && filter.threads.empty()))
    notes.emplace_back("the scheduling of all threads is kept, with their names: it tells who held the CPUs");
  return model;
}

}  // namespace zonetrace::trace::exporting
