#include "trace/export/cut/choice.hpp"

#include <fmt/format.h>

#include "trace/analysis/android/display/layers.hpp"
#include "trace/analysis/android/display/refresh_rate.hpp"
#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/model/device_counters.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/gpu_names.hpp"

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

/// By track, the compositor's counters that tell the drops of the processes that are asked for.
std::vector<bool> counters_of_drops(const Selector& selector, const std::vector<Frame>& frames) {
  const Model& m = selector.model();
  const Filter& filter = selector.filter();
  std::vector<bool> needed(m.counter_tracks.size());
  if (filter.processes.empty() || !filter.threads.empty() || !filter.names.empty()) return needed;
  const QueueCalls found = find_queue_calls(m, frames);
  std::vector<Surface> surfaces = read_layer_counters(m, found);
  link_producers(m, found, surfaces);
  bool has_layers = std::ranges::any_of(frames, [&](const Frame& frame) {
    return !frame.timeline_rows.empty() && selector.process_passes(frame.upid);
  });
  for (const Surface& surface : surfaces) {
    if (surface.counter == none || !selector.process_passes(surface.upid)) continue;
    needed[surface.counter] = has_layers = true;
  }
  for (std::size_t id = 0; id < needed.size() && has_layers; ++id)
    needed[id] = needed[id] || is_app_vsync(m.strings[m.counter_tracks[id].name]);
  return needed;
}

/// Gives whether the filter itself asks for any. The CPUs' clocks, and the cooling devices that cap them,
/// are kept whoever is asked for.
bool choose_counters(const Selector& selector, const std::vector<bool>& named, std::vector<bool> needed,
                     Choice& choice) {
  const Model& m = selector.model();
  choice.counters.resize(m.counters.ts.size());
  std::vector<RowId> in_force(m.counter_tracks.size(), none);
  for (std::size_t id = 0; id < needed.size(); ++id) {
    const CounterTrack& track = m.counter_tracks[id];
    needed[id] = needed[id] || (track.upid == none && cooling_counters.part_in(m.strings[track.name]));
    // A verdict on any process may cite these.
    const std::string_view name = m.strings[track.name];
    needed[id] =
        needed[id] || (track.upid == none && (name == gpu_clock_counter || name == gpu_load_counter ||
                                              has_label(m, track, recorded_counter_label)));
  }
  bool asked_for = false;
  for (RowId row = 0; row < m.counters.ts.size() && m.counters.ts[row] < choice.range.to; ++row) {
    const CounterTrack& track = m.counter_track(row);
    const bool passes = named[track.name] && selector.process_passes(track.upid);
    if (track.cpu == none ? !passes && !needed[m.counters.track[row]] : !selector.cpu_passes(track.cpu))
      continue;
    asked_for = asked_for || passes;
    choice.counters[row] = true;
    if (m.counters.ts[row] > choice.range.from) continue;
    // The next poll has all of the system's counters, and a running total must not move in time. Of a process
    // it has only those that changed (process_stats.proto).
    if (track.polled && track.upid == none && !has_label(m, track, recorded_counter_label) &&
        !has_label(m, track, gpu_counter_label)) {
      choice.counters[row] = m.counters.ts[row] == choice.range.from;
      continue;
    }
    // After a gap, it may have had any value.
    if (m.gap_index.first_hiding_all({m.counters.ts[row], choice.range.from})) choice.counters[row] = false;
    const RowId earlier = std::exchange(in_force[m.counters.track[row]], row);
    if (earlier != none && m.counters.ts[earlier] < choice.range.from) choice.counters[earlier] = false;
  }
  return asked_for;
}

bool has_any(const Choice& choice, const std::vector<RowId>& slices) {
  return std::ranges::any_of(slices, [&](RowId slice) { return choice.slices[slice]; });
}

/// Chooses those that meet the range. False if some do not.
bool add_slices(const Model& m, Choice& choice, const std::vector<RowId>& slices) {
  bool all = true;
  for (const RowId slice : slices) {
    const bool meets = choice.meets(m.slices.ts[slice], m.slices.dur[slice]);
    choice.slices[slice] = choice.slices[slice] || meets;
    all = all && meets;
  }
  return all;
}

void keep_frames(const Model& m, const std::vector<Frame>& frames, Choice& choice) {
  choice.refresh = refresh_periods(m, frames, {std::max(choice.range.from, m.first_ts()), choice.range.to});
  const auto is_kept = [&](RowId row) { return choice.surfaces[row]; };
  for (const Frame& frame : frames) {
    const bool has_surfaces = std::ranges::any_of(frame.timeline_rows, is_kept);
    if (!has_any(choice, frame.slices) && !has_any(choice, frame.inner_markers) && !has_surfaces) continue;
    const bool has_slices = add_slices(m, choice, frame.slices);
    add_slices(m, choice, frame.inner_markers);
    const bool has_all_surfaces = std::ranges::all_of(frame.timeline_rows, is_kept);
    if (!has_all_surfaces) {
      for (const RowId row : frame.timeline_rows) choice.surfaces[row] = false;
    }
    if (frame.slices.empty() || (has_all_surfaces && has_slices)) continue;
    if (choice.slices[frame.slices.front()]) choice.clipped.push_back(frame.slices.front());
  }
}

void keep_startups(const Selector& selector, Choice& choice) {
  const Model& m = selector.model();
  std::vector<Startup> launches = find_launches(m);
  find_phases(m, launches);
  // The system's process marks a start, but it is the app's.
  const Selector by_task(m, {.processes = selector.filter().processes, .threads = selector.filter().threads});
  for (const Startup& launch : launches) {
    const bool of_the_app = !launch.package.empty() && startup_passes(by_task, launch);
    if (!has_any(choice, launch.markers) && !has_any(choice, launch.notices) &&
        !(of_the_app && selector.filter().names.empty()))
      continue;
    const bool has_markers = add_slices(m, choice, launch.markers);
    const bool has_notices = add_slices(m, choice, launch.notices);
    for (const Phase& phase : launch.phases) {
      if (phase.slice != none && by_task.thread_passes(launch.main_thread))
        add_slices(m, choice, {phase.slice});
    }
    if (has_markers && has_notices) continue;
    for (const RowId marker : launch.markers) {
      // Without its outcome, a launch that failed would pass for a start.
      choice.slices[marker] = choice.slices[marker] && !launch.package.empty();
      if (choice.slices[marker]) choice.clipped.push_back(marker);
    }
  }
}

void add_related_slices(const Selector& selector, Choice& choice) {
  const Model& m = selector.model();
  for (RowId row = 0; row < m.slices.ts.size() && m.slices.ts[row] < choice.range.to; ++row) {
    if (!choice.covers(m.slices.ts[row]) && reach_of_slice(m, row).to <= choice.range.from) continue;
    const SliceTrack& track = m.slice_track(row);
    const RowId parent = m.slices.parent[row];
    // Without its children, a slice would seem to have spent their time itself.
    if (parent != none && choice.slices[parent] && track.kind != SliceKind::kernel) choice.slices[row] = true;
    // Interrupts are part of scheduling.
    if (track.cpu != none && selector.cpu_passes(track.cpu)) choice.slices[row] = true;
  }
  // Neither side of a binder call can be told without the other.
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
  Selector without_notes = selector;
  // A thread's slice is on no one CPU, so --cpu leaves out only the interrupts of the others.
  Filter on_any_cpu = selector.filter();
  on_any_cpu.cpus.clear();
  Selector of_any_cpu(m, on_any_cpu);
  std::vector<RowId> slices = select_slices(of_any_cpu);
  std::erase_if(slices, [&](RowId row) {
    return m.slice_track(row).cpu != none && !selector.cpu_passes(m.slice_track(row).cpu);
  });
  const std::vector<RowId> samples = select_samples(without_notes);

  Choice choice{.range = {selector.from(), selector.to()}};
  const bool meets_trace = choice.range.within({m.first_ts(), m.last_ts() + 1}).length() > 0;
  choice.slices = as_flags(slices, m.slices.ts.size());
  choice.samples = as_flags(samples, m.samples.ts.size());
  choice.event_kinds.assign(named.begin() + static_cast<std::ptrdiff_t>(m.strings.size()), named.end());
  if (whole_slices) widen_to_slices(m, slices, choice.range);
  for (const TableSchema& table : model_tables()) {
    if (!table.holds_records()) continue;
    if (auto rows = select_rows(table, without_notes); !rows.empty())
      choice.records.emplace_back(&table, std::move(rows));
  }
  const std::vector<Frame> frames = find_android_frames(m);
  const bool has_counters = choose_counters(selector, named, counters_of_drops(selector, frames), choice);
  const bool has_cpus = selector.filter().cpus.empty() || !select_cpus(selector).empty();
  if ((!meets_trace && choice.records.empty()) || !has_cpus ||
      (slices.empty() && samples.empty() && choice.records.empty() && !has_counters &&
       !any_event_passes(selector, choice)))
    throw Failure(fmt::format("nothing is left to write: {}", fmt::join(selector.notes(true), "; ")));
  for (const TimelineFrame& frame : m.frame_timeline)
    choice.surfaces.push_back(choice.covers(frame.ts) &&
                              (frame.layer == none || selector.process_passes(frame.upid)));
  // A frame or an app's start is judged from several slices, often of several threads. Half of one would be
  // judged wrongly, so a cut holds all of them or, where its time range divides them, marks them as clipped.
  // Starts come first, since each brings its first frame.
  keep_startups(selector, choice);
  keep_frames(m, frames, choice);
  add_related_slices(selector, choice);
  for (RowId row = 0; row < m.slices.ts.size() && m.slices.ts[row] < choice.range.from; ++row) {
    if (choice.slices[row]) choice.clipped.push_back(row);
  }
  return choice;
}

}  // namespace zonetrace::trace::exporting
