#include "trace/export/cut/choice.hpp"

#include <fmt/format.h>

#include "trace/analysis/selections.hpp"
#include "trace/export/cut/verdicts.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace::exporting {
namespace {

/// What passes --name: the model's strings, and after them its event names. A name need only match one table.
std::vector<bool> passing_names(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Selector::Named> names(m.strings.size());
  if (!selector.filter().names.empty()) {
    for (const CounterTrack& track : m.counter_tracks) names[track.name] = {m.strings[track.name]};
    for (StackId id = 0; id < m.stacks.size(); ++id) {
      if (const StringId function = m.stacks[id].function; function != none)
        names[function] = {m.strings[function]};
    }
    for (const StringId name : m.slices.name) names[name] = {.name = m.strings[name], .by_base_name = true};
  }
  for (StringId kind = 0; kind < m.event_names.size(); ++kind) names.push_back({m.event_names[kind]});
  return selector.match_names(names, "slice, counter, function or event");
}

std::vector<bool> as_flags(const std::vector<RowId>& rows, std::size_t count) {
  std::vector<bool> flags(count);
  for (const RowId row : rows) flags[row] = true;
  return flags;
}

bool any_event_passes(const Selector& selector, const Choice& choice) {
  const EventColumns& rows = selector.model().events;
  for (std::size_t row = 0; row < rows.ts.size(); ++row) {
    if (choice.covers(rows.ts[row]) && choice.event_kinds[rows.kind[row]] &&
        selector.cpu_passes(rows.cpu[row]) &&
        (selector.thread_passes(rows.utid[row]) || selector.thread_passes(rows.target[row]))) {
      return true;
    }
  }
  return false;
}

void widen_to_slices(const Model& m, const std::vector<RowId>& slices, Interval& range) {
  for (const RowId row : slices) {
    range.from = std::min(range.from, m.slices.ts[row]);
    if (!m.slices.dur[row].is_open()) range.to = std::max(range.to, reach_of_slice(m, row).to + 1);
  }
}

/// Gives whether the filter itself asks for any. The CPUs' clocks are kept whoever is asked for.
bool choose_counters(const Selector& selector, const std::vector<bool>& named, Choice& choice) {
  const Model& m = selector.model();
  choice.counters.resize(m.counters.ts.size());
  std::vector<RowId> in_force(m.counter_tracks.size(), none);
  bool asked_for = false;
  for (RowId row = 0; row < m.counters.ts.size() && m.counters.ts[row] < choice.range.to; ++row) {
    const CounterTrack& track = m.counter_track(row);
    const bool passes = named[track.name] && selector.process_passes(track.upid);
    if (track.cpu == none ? !passes : !selector.cpu_passes(track.cpu)) continue;
    asked_for = asked_for || passes;
    choice.counters[row] = true;
    if (m.counters.ts[row] > choice.range.from) continue;
    // After a gap, it may have had any value.
    if (m.gap_index.first_hiding_all({m.counters.ts[row], choice.range.from})) choice.counters[row] = false;
    const RowId earlier = std::exchange(in_force[m.counters.track[row]], row);
    if (earlier != none && m.counters.ts[earlier] < choice.range.from) choice.counters[earlier] = false;
  }
  return asked_for;
}

/// Without its children, a slice would seem to have spent their time itself.
void add_children(const Model& m, Choice& choice) {
  for (RowId row = 0; row < m.slices.ts.size() && m.slices.ts[row] < choice.range.to; ++row) {
    const RowId parent = m.slices.parent[row];
    if (parent != none && choice.slices[parent] && m.slice_track(row).kind != SliceKind::kernel &&
        (choice.covers(m.slices.ts[row]) || reach_of_slice(m, row).to > choice.range.from))
      choice.slices[row] = true;
  }
}

/// Interrupts are part of scheduling, and neither side of a binder call can be told without the other.
void add_kernel_slices(const Selector& selector, Choice& choice) {
  const Model& m = selector.model();
  for (RowId row = 0; row < m.slices.ts.size() && m.slices.ts[row] < choice.range.to; ++row) {
    const std::uint32_t cpu = m.slice_track(row).cpu;
    if (cpu == none || !selector.cpu_passes(cpu)) continue;
    if (choice.covers(m.slices.ts[row]) || reach_of_slice(m, row).to > choice.range.from)
      choice.slices[row] = true;
  }
  for (const Flow& flow : m.flows) {
    if (m.slice_track(flow.from).kind != SliceKind::kernel) continue;
    choice.slices[flow.from] = choice.slices[flow.to] = choice.slices[flow.from] || choice.slices[flow.to];
  }
}

}  // namespace

Choice choose(Selector& selector, bool whole_slices) {
  const Model& m = selector.model();
  const std::vector<bool> named = passing_names(selector);
  // A copy, because each table would note the names that only another has.
  Selector unheard = selector;
  // A thread's slice is on no one CPU, so --cpu leaves out only the interrupts of the others.
  Filter on_any_cpu = selector.filter();
  on_any_cpu.cpus.clear();
  Selector of_any_cpu(m, on_any_cpu);
  std::vector<RowId> slices = select_slices(of_any_cpu);
  std::erase_if(slices, [&](RowId row) {
    return m.slice_track(row).cpu != none && !selector.cpu_passes(m.slice_track(row).cpu);
  });
  const std::vector<RowId> samples = select_samples(unheard);

  Choice choice{.range = {selector.from(), selector.to()}};
  const bool meets_trace = choice.range.within({m.first_ts(), m.last_ts() + 1}).length() > 0;
  choice.slices = as_flags(slices, m.slices.ts.size());
  choice.samples = as_flags(samples, m.samples.ts.size());
  choice.event_kinds.assign(named.begin() + static_cast<std::ptrdiff_t>(m.strings.size()), named.end());
  if (whole_slices) widen_to_slices(m, slices, choice.range);
  for (const TableSchema& table : model_tables()) {
    if (!table.holds_records()) continue;
    if (auto rows = select_rows(table, unheard); !rows.empty())
      choice.records.emplace_back(&table, std::move(rows));
  }
  const bool has_counters = choose_counters(selector, named, choice);
  const bool has_cpus = selector.filter().cpus.empty() || !select_cpus(selector).empty();
  if ((!meets_trace && choice.records.empty()) || !has_cpus ||
      (slices.empty() && samples.empty() && choice.records.empty() && !has_counters &&
       !any_event_passes(selector, choice)))
    throw Failure(fmt::format("nothing is left to write: {}", fmt::join(selector.notes(true), "; ")));
  for (const TimelineFrame& frame : m.frame_timeline)
    choice.surfaces.push_back(choice.covers(frame.ts) &&
                              (frame.layer == none || selector.process_passes(frame.upid)));
  keep_verdicts_whole(selector, choice);
  add_children(m, choice);
  add_kernel_slices(selector, choice);
  for (RowId row = 0; row < m.slices.ts.size() && m.slices.ts[row] < choice.range.from; ++row) {
    if (choice.slices[row]) choice.clipped.push_back(row);
  }
  return choice;
}

}  // namespace zonetrace::trace::exporting
