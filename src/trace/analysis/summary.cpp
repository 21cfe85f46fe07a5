#include "trace/analysis/summary.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "trace/analysis/findings/headline.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/sections/sections.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

/// What passes the filter, with sched slices cut to its range.
struct Activity {
  /// Less the time in which no CPU was recorded.
  std::int64_t span = 0;
  bool has_switches = false;
  std::vector<std::int64_t> thread_time;
  std::vector<std::int64_t> thread_events;
  std::vector<std::int64_t> cpu_time;
  /// For how long it is known what each CPU did.
  std::vector<std::int64_t> cpu_known;

  Value time(std::int64_t nanoseconds) const { return has_switches ? Value(nanoseconds) : Value(); }
  Value percent(auto part, auto whole) const {
    return has_switches && whole > 0 ? Value(100 * static_cast<double>(part) / static_cast<double>(whole))
                                     : Value();
  }
};

/// That of the CPU which has the most.
std::int64_t time_outside_gaps(const Model& m, Interval span) {
  std::int64_t most = 0;
  for (const Cpu& cpu : m.cpus) {
    std::int64_t recorded = span.length();
    for (Interval rest = span; const auto gap = m.gap_index.first_on(cpu.id, rest);) {
      recorded -= gap->within(rest).length();
      if (gap->to >= rest.to) break;
      rest.from = gap->to;
    }
    most = std::max(most, recorded);
  }
  return most;
}

Activity measure_activity(Selector& selector) {
  const Model& m = selector.model();
  const Interval range = selector.range_in_trace();
  const std::vector<std::int64_t> per_thread(m.threads.size());
  const std::vector<std::int64_t> per_cpu(cpu_slots(m));
  Activity activity{
      time_outside_gaps(m, range), !m.sched.ts.empty(), per_thread, per_thread, per_cpu, per_cpu};

  const bool sees_all = m.fact("scope") != "command";
  const auto length_of = [&](RowId row) { return known_part_of_sched(m, row).within(range).length(); };
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    if (sees_all && selector.cpu_passes(m.sched.cpu[row]))
      activity.cpu_known[m.sched.cpu[row]] += length_of(row);
  }
  for (const RowId row : select_sched(selector)) {
    if (!is_measured(m.threads[m.sched.utid[row]])) continue;
    activity.thread_time[m.sched.utid[row]] += length_of(row);
    activity.cpu_time[m.sched.cpu[row]] += length_of(row);
  }
  const std::vector<bool> counted = as_flags(select_threads(selector), m.threads.size());
  const auto count_event = [&](Utid utid, Timestamp ts) {
    if (utid != none && counted[utid] && selector.time_passes(ts)) ++activity.thread_events[utid];
  };
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    if (selector.cpu_passes(m.events.cpu[row])) count_event(m.events.utid[row], m.events.ts[row]);
  }
  for (const RowId slice : m.app_slices.slice) count_event(worker_of(m, slice), m.slices.ts[slice]);
  for (std::size_t row = 0; row < m.samples.ts.size(); ++row) {
    if (selector.cpu_passes(m.samples.cpu[row])) count_event(m.samples.utid[row], m.samples.ts[row]);
  }
  return activity;
}

Table busiest_processes(const Model& m, const Activity& activity) {
  struct Entry {
    Value pid;
    Value tid;
    StringId name;
    std::int64_t time = 0;
    std::int64_t events = 0;
  };
  std::vector<Entry> entries;
  entries.reserve(m.processes.size());
  for (const Process& process : m.processes) entries.push_back({process.pid, {}, process.name});
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    if (!is_measured(thread)) continue;
    Entry& entry =
        thread.upid != none ? entries[thread.upid] : entries.emplace_back(Entry{{}, thread.tid, thread.name});
    entry.time += activity.thread_time[utid];
    entry.events += activity.thread_events[utid];
  }
  std::erase_if(entries, [](const Entry& entry) { return entry.time == 0 && entry.events == 0; });
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& e) { return std::pair(e.time, e.events); });

  TableBuilder table({{"name", {}, ColumnType::text},
                      {"pid", {}, ColumnType::integer},
                      {"tid", {}, ColumnType::integer},
                      {"cpu_dur", Unit::duration, ColumnType::integer},
                      {"share", Unit::percent, ColumnType::real},
                      {"events", {}, ColumnType::integer}});
  for (const Entry& entry : entries) {
    table.add_row({text_or_null(m, entry.name), entry.pid, entry.tid, activity.time(entry.time),
                   activity.percent(entry.time, activity.span), entry.events});
  }
  return std::move(table).finish();
}

Table cpu_use(Selector& selector, const Activity& activity) {
  TableBuilder table({{"cpu", {}, ColumnType::integer},
                      {"cluster", {}, ColumnType::integer},
                      {"class", {}, ColumnType::text},
                      {"max_khz", {}, ColumnType::integer},
                      {"busy", Unit::percent, ColumnType::real}});
  for (const RowId row : select_cpus(selector)) {
    const Cpu& cpu = selector.model().cpus[row];
    table.add_row({cpu.id, cpu.cluster, cpu.core_class, cpu.max_khz,
                   activity.percent(activity.cpu_time[cpu.id], activity.cpu_known[cpu.id])});
  }
  return std::move(table).finish();
}

bool has_coarse_clock(const Model& m) {
  constexpr std::int64_t millisecond = 1'000'000;
  if (m.events.ts.size() < 10 || !m.events.ts.is_in_steps_of(millisecond)) return false;
  for (std::size_t row = 1; row < m.events.ts.size(); ++row) {
    if (m.events.ts[row] == m.events.ts[row - 1]) return true;
  }
  return false;
}

/// How to record switches and processes next time, in the words of the tool that writes a format.
std::pair<std::string, std::string> remedies_for(std::string_view format) {
  if (format == "perfetto")
    return {"Add sched/sched_switch to ftrace_events.", "Add the data source linux.process_stats."};
  if (format == "perf script")
    return {"Record with 'perf record -e sched:sched_switch'.", "Print it with 'perf script -F +pid'."};
  const std::string use_the_recorder = "This format does not name them; 'zonetrace record' does.";
  if (format == "trace.dat" || format == "trace-cmd report")
    return {"Record with 'trace-cmd record -e sched'.", use_the_recorder};
  if (format == "function_graph") return {"Enable the event sched/sched_switch.", use_the_recorder};
  return {"Record with 'atrace sched'.", "Record with the tracefs option record-tgid."};
}

Table recording_hints(const Model& m) {
  const auto [for_switches, for_processes] = remedies_for(m.fact("format"));
  const std::size_t without_process = std::ranges::count(m.threads, none, &Thread::upid);
  TableBuilder hints({{"missing", {}, ColumnType::text}, {"advice", {}, ColumnType::text}});
  if (m.events.ts.empty()) {
    if (!m.slices.ts.empty() || !m.samples.ts.empty())
      hints.add_row(
          {"sched_switch",
           "There are no kernel events, so 'why' cannot tell running from waiting. 'hotspots' shows "
           "where the time went."});
  } else if (m.sched.ts.empty()) {
    if (!m.has_diagnostic("unreadable_switches"))
      hints.add_row({"sched_switch", "There are no CPU times or thread states. " + for_switches});
  } else if (!m.has_event("sched_waking") && !m.has_event("sched_wakeup")) {
    hints.add_row(
        {"sched_waking", "Waiting for a CPU counts as sleep, and no waker is known. Enable sched_waking."});
  }
  if (m.fact("scope") == "command") {
    hints.add_row({"other_processes",
                   "Only one command was followed. To see what other processes did, record with --system."});
  } else if (!m.events.ts.empty() && without_process * 2 > m.threads.size() + m.cpus.size()) {
    hints.add_row({"tgid", "Most threads have no known process. " + for_processes});
  }
  if (has_coarse_clock(m)) {
    hints.add_row(
        {"fine_clock",
         "The clock ticks in whole milliseconds, so short sched slices last 0. Try another trace_clock."});
  }
  return std::move(hints).finish();
}

}  // namespace

Summary summarise(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const Activity activity = measure_activity(selector);
  Summary summary{.cpus = cpu_use(selector, activity),
                  .processes = busiest_processes(m, activity),
                  .hints = recording_hints(m)};
  if (!selector.passes_everything()) {
    const std::vector<std::string> notes = selector.notes(summary.processes.empty());
    for (const std::string& note : std::set(notes.begin(), notes.end())) summary.processes.add_note(note);
  }

  bool is_partial = !m.gaps.empty();
  TableBuilder diagnostics({{"name", {}, ColumnType::text},
                            {"count", {}, ColumnType::integer},
                            {"detail", {}, ColumnType::text},
                            {"advice", {}, ColumnType::text},
                            {"harmful", {}, ColumnType::integer}});
  for (const Diagnostic& d : m.diagnostics) {
    const bool harmful = d.harm == Harm::answers_may_be_wrong;
    diagnostics.add_row({d.name, d.count, d.detail, Value::from(text_or_null(d.advice)), harmful});
    is_partial = is_partial || harmful || d.tells_of_skipped_data();
  }
  summary.diagnostics = std::move(diagnostics).finish();

  TableBuilder metadata({{"name", {}, ColumnType::text}, {"value", {}, ColumnType::text}});
  for (const auto& [name, value] : m.metadata) metadata.add_row({name, value});
  summary.metadata = std::move(metadata).finish();
  Explainer explainer(m);
  Inquiry inquiry(explainer, filter);
  const Findings findings = ranked_findings(inquiry);
  summary.findings = findings_table(m, findings);
  summary.headline = headline_table(inquiry, findings);
  summary.sections = sections_table(inquiry);

  TableBuilder overview({{"format", {}, ColumnType::text},
                         {"first_ts", Unit::timestamp, ColumnType::integer},
                         {"last_ts", Unit::timestamp, ColumnType::integer},
                         {"dur", Unit::duration, ColumnType::integer},
                         {"events", {}, ColumnType::integer},
                         {"cpus", {}, ColumnType::integer},
                         {"processes", {}, ColumnType::integer},
                         {"threads", {}, ColumnType::integer},
                         {"slices", {}, ColumnType::integer},
                         {"busy", Unit::percent, ColumnType::real},
                         {"trust", {}, ColumnType::text},
                         {"samples", {}, ColumnType::integer}});
  const auto total = [](const auto& times) { return std::accumulate(times.begin(), times.end(), 0.0); };
  overview.add_row({m.fact("format"), m.first_ts(), m.last_ts(), m.last_ts() - m.first_ts(),
                    m.events.ts.size(), m.cpus.size(), m.processes.size(), m.threads.size(),
                    m.slices.ts.size(), activity.percent(total(activity.cpu_time), total(activity.cpu_known)),
                    is_partial ? "partial" : "good", m.samples.ts.size()});
  summary.overview = std::move(overview).finish();
  return summary;
}

}  // namespace zonetrace::trace
