#include "trace/analysis/selections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace zonetrace::trace {
namespace {

using Named = Selector::Named;

template <class Passes>
std::vector<RowId> rows_where(std::size_t count, Passes passes) {
  std::vector<RowId> rows;
  for (RowId row = 0; row < count; ++row) {
    if (passes(row)) rows.push_back(row);
  }
  return rows;
}

Named task_named(const Model& model, std::int32_t id, StringId name) {
  return {name == none ? std::nullopt : std::optional(model.strings[name]), id};
}

std::vector<Named> thread_names(const Model& model) {
  std::vector<Named> names;
  names.reserve(model.threads.size());
  for (const Thread& thread : model.threads) names.push_back(task_named(model, thread.tid, thread.name));
  return names;
}

/// For each thread, whether it was seen on a CPU that passes.
std::vector<bool> threads_on_cpus(const Selector& selector) {
  const Model& m = selector.model();
  std::vector<bool> seen(m.threads.size(), selector.filter().cpus.empty());
  if (selector.filter().cpus.empty()) return seen;
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (selector.cpu_passes(m.events.cpu[row]) && m.events.utid[row] != none) seen[m.events.utid[row]] = true;
  }
  for (std::size_t row = 0; row < m.sched.ts.size(); ++row) {
    if (selector.cpu_passes(m.sched.cpu[row])) seen[m.sched.utid[row]] = true;
  }
  for (std::size_t row = 0; row < m.samples.ts.size(); ++row) {
    if (selector.cpu_passes(m.samples.cpu[row])) seen[m.samples.utid[row]] = true;
  }
  return seen;
}

/// The last event belongs to the life too.
bool life_passes(const Selector& selector, Timestamp first, Timestamp last) {
  return selector.span_passes(std::max<Timestamp>(first, 0), Duration::exactly(last - first + 1));
}

std::vector<bool> passing_slices(Selector& selector) {
  std::vector<bool> passes(selector.model().slices.ts.size());
  for (const RowId slice : select_slices(selector)) passes[slice] = true;
  return passes;
}

/// A counter is only logged when it changes, so a range's rows do not say how it began.
void note_values_at_start(Selector& selector, const std::vector<bool>& tracks) {
  constexpr std::ptrdiff_t most_tracks_noted = 4;
  if (!selector.filter().from || std::count(tracks.begin(), tracks.end(), true) > most_tracks_noted) return;
  const Model& m = selector.model();
  std::vector<RowId> last(tracks.size(), none);
  for (RowId row = 0; row < m.counters.ts.size() && m.counters.ts[row] < selector.from(); ++row) {
    if (tracks[m.counters.track[row]]) last[m.counters.track[row]] = row;
  }
  for (const RowId row : last) {
    if (row == none) continue;
    const CounterTrack& track = m.counter_track(row);
    const std::int64_t value = m.counters.value[row];
    selector.note(
        fmt::format("before the range, {}{} was last {}", m.strings[track.name],
                    track.cpu == none ? "" : fmt::format(" of CPU {}", track.cpu),
                    track.real ? fmt::format("{}", std::bit_cast<double>(value)) : std::to_string(value)));
  }
}

}  // namespace

std::vector<RowId> select_processes(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> names;
  names.reserve(m.processes.size());
  for (const Process& process : m.processes) names.push_back(task_named(m, process.pid, process.name));
  const std::vector<bool> named = selector.match_names(names, "process");
  const std::vector<bool> threads = threads_on_cpus(selector);
  std::vector<bool> on_cpu(m.processes.size(), selector.filter().cpus.empty());
  for (Utid utid = 0; utid < threads.size(); ++utid) {
    if (threads[utid] && m.threads[utid].upid != none) on_cpu[m.threads[utid].upid] = true;
  }
  return rows_where(m.processes.size(), [&](Upid upid) {
    return selector.process_passes(upid) && named[upid] && on_cpu[upid] &&
           life_passes(selector, m.processes[upid].first_ts, m.processes[upid].last_ts);
  });
}

std::vector<RowId> select_threads(Selector& selector) {
  const Model& m = selector.model();
  const std::vector<bool> named = selector.match_names(thread_names(m), "thread");
  const std::vector<bool> on_cpu = threads_on_cpus(selector);
  return rows_where(m.threads.size(), [&](Utid utid) {
    return selector.thread_passes(utid) && named[utid] && on_cpu[utid] &&
           life_passes(selector, m.threads[utid].first_ts, m.threads[utid].last_ts);
  });
}

std::vector<RowId> select_events(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> kinds;
  for (StringId kind = 0; kind < m.event_names.size(); ++kind) kinds.push_back({m.event_names[kind]});
  const std::vector<bool> named = selector.match_names(kinds, "event name");
  return rows_where(m.events.ts.size(), [&](RowId row) {
    return (selector.thread_passes(m.events.utid[row]) || selector.thread_passes(m.events.target[row])) &&
           named[m.events.kind[row]] && selector.cpu_passes(m.events.cpu[row]) &&
           selector.time_passes(m.events.ts[row]);
  });
}

std::vector<RowId> select_sched(Selector& selector) {
  const Model& m = selector.model();
  const std::vector<bool> named = selector.match_names(thread_names(m), "thread");
  return rows_where(m.sched.ts.size(), [&](RowId row) {
    return selector.thread_passes(m.sched.utid[row]) && named[m.sched.utid[row]] &&
           selector.cpu_passes(m.sched.cpu[row]) && selector.span_passes(m.sched.ts[row], m.sched.dur[row]);
  });
}

std::vector<RowId> select_states(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> names = thread_names(m);
  for (unsigned state = 0; state <= static_cast<unsigned>(State::parked); ++state) {
    names.push_back({name_of(static_cast<State>(state))});
  }
  const std::vector<bool> named = selector.match_names(names, "state or thread");
  return rows_where(m.states.ts.size(), [&](RowId row) {
    const Utid utid = m.states.utid[row];
    return selector.thread_passes(utid) &&
           (named[utid] || named[m.threads.size() + static_cast<std::size_t>(m.states.state[row])]) &&
           selector.cpu_passes(m.states.cpu(row)) &&
           selector.span_passes(m.states.ts[row], m.states.dur[row]);
  });
}

std::vector<RowId> select_slices(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> names(m.strings.size());
  if (!selector.filter().names.empty()) {
    for (const StringId name : m.slices.name) names[name] = {.name = m.strings[name], .by_base_name = true};
  }
  const std::vector<bool> named = selector.match_names(names, "slice");
  std::vector<bool> tracks;
  for (const SliceTrack& track : m.slice_tracks) {
    const bool of_process = track.utid == none && selector.filter().threads.empty();
    tracks.push_back(
        (of_process ? selector.process_passes(track.upid) : selector.thread_passes(track.utid)) &&
        selector.cpu_passes(track.cpu));
  }
  return rows_where(m.slices.ts.size(), [&](RowId row) {
    return tracks[m.slices.track[row]] && named[m.slices.name[row]] &&
           selector.span_passes(m.slices.ts[row], m.slices.dur[row]);
  });
}

std::vector<RowId> select_slice_details(Selector& selector) {
  const ColumnArray<RowId>& slice = selector.model().app_slices.slice;
  const std::vector<bool> passes = passing_slices(selector);
  return rows_where(slice.size(), [&](RowId row) { return passes[slice[row]]; });
}

std::vector<RowId> select_flows(Selector& selector) {
  const Model& m = selector.model();
  const std::vector<bool> slices = passing_slices(selector);
  return rows_where(m.flows.size(),
                    [&](RowId row) { return slices[m.flows[row].from] || slices[m.flows[row].to]; });
}

std::vector<RowId> select_counters(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> names;
  names.reserve(m.counter_tracks.size());
  for (const CounterTrack& track : m.counter_tracks) names.push_back({m.strings[track.name]});
  std::vector<bool> tracks = selector.match_names(names, "counter");
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const CounterTrack& track = m.counter_tracks[i];
    tracks[i] = tracks[i] && selector.process_passes(track.upid) && selector.cpu_passes(track.cpu);
  }
  note_values_at_start(selector, tracks);
  return rows_where(m.counters.ts.size(), [&](RowId row) {
    return tracks[m.counters.track[row]] && selector.time_passes(m.counters.ts[row]);
  });
}

std::vector<RowId> select_samples(Selector& selector) {
  const Model& m = selector.model();
  std::vector<Named> functions(m.stacks.size());
  for (StackId id = 0; id < functions.size(); ++id) {
    if (m.stacks[id].function != none) functions[id] = {m.strings[m.stacks[id].function]};
  }
  std::vector<bool> named = selector.match_names(functions, "function");
  for (StackId id = 0; id < named.size(); ++id) {
    if (m.stacks[id].caller != none && named[m.stacks[id].caller]) named[id] = true;
  }
  return rows_where(m.samples.ts.size(), [&](RowId row) {
    const StackId stack = m.samples.stack[row];
    return (stack == none ? selector.filter().names.empty() : named[stack]) &&
           selector.thread_passes(m.samples.utid[row]) && selector.cpu_passes(m.samples.cpu[row]) &&
           selector.time_passes(m.samples.ts[row]);
  });
}

std::vector<RowId> select_cpus(Selector& selector) {
  const std::vector<Cpu>& cpus = selector.model().cpus;
  return rows_where(cpus.size(), [&](RowId row) { return selector.cpu_passes(cpus[row].id); });
}

std::vector<RowId> select_gaps(Selector& selector) {
  const std::vector<Gap>& gaps = selector.model().gaps;
  return rows_where(gaps.size(), [&](RowId row) {
    const Gap& gap = gaps[row];
    return (gap.cpu == none || selector.cpu_passes(gap.cpu)) &&
           selector.span_passes(gap.from, Duration::exactly(gap.span().length()));
  });
}

Table filtered_table(const std::shared_ptr<const Model>& model, const TableKind& kind, const Filter& filter) {
  Selector selector(*model, filter);
  Table table = kind.view(model).table;
  if (table.empty() && !kind.when_empty.empty()) {
    table.add_note(std::string(kind.when_empty));
  } else if (kind.select != nullptr && !selector.passes_everything()) {
    table = table.with_rows(kind.select(selector));
    for (std::string& note : selector.notes(table.empty())) table.add_note(std::move(note));
  }
  return table;
}

}  // namespace zonetrace::trace
