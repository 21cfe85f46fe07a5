#include <map>

#include "trace/analysis/analyses.hpp"
#include "trace/analysis/results.hpp"
#include "trace/analysis/selections.hpp"

namespace zonetrace::trace {
namespace {

TableSchema by_thread(std::string_view name, std::string_view help) {
  TableSchema t(name, help);
  t.add("utid", as::thread, "the thread");
  t.look_up_thread_and_process();
  return t;
}

void add_thread_row(TableBuilder& table, const Model& m, Utid utid, const std::vector<Value>& more) {
  const Upid upid = m.process_of(utid);
  std::vector<Value> row = {utid,
                            tid_of(m, utid),
                            thread_name_of(m, utid),
                            id_or_null(upid),
                            pid_of(m, upid),
                            process_name_of(m, upid)};
  row.insert(row.end(), more.begin(), more.end());
  table.add_row(row);
}

}  // namespace

TableSchema sched_latency_schema() {
  TableSchema t = by_thread("sched_latency", "a thread that waited for a CPU");
  t.add("waits", as::count, "how often");
  t.add("total_dur", as::duration, "how long in all");
  for (const char* name : {"p50_dur", "p95_dur", "p99_dur"})
    t.add(name, as::duration, "that percentile of its waits, by nearest rank");
  t.add("max_dur", as::duration, "its longest wait");
  t.add("max_ts", as::time, "when that began");
  return t;
}

Table sched_latency_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  std::map<Utid, std::vector<std::pair<std::int64_t, Timestamp>>> waits;
  for (const RowId row : select_states(selector)) {
    const bool waiting = waits_for_cpu(m.states.state[row]) && !m.threads[m.states.utid[row]].partly_traced;
    if (waiting && m.states.dur[row].is_known())
      waits[m.states.utid[row]].emplace_back(m.states.dur[row].extent(), m.states.ts[row]);
  }
  TableBuilder table(sched_latency_schema().result_columns());
  for (auto& [utid, sorted] : waits) {
    std::ranges::sort(sorted);
    std::int64_t total = 0;
    for (const auto& wait : sorted) total += wait.first;
    add_thread_row(table, m, utid,
                   {sorted.size(), total, at_percentile(sorted, 50).first, at_percentile(sorted, 95).first,
                    at_percentile(sorted, 99).first, sorted.back().first, sorted.back().second});
  }
  return with_notes(std::move(table).finish(), selector.notes(false));
}

TableSchema cpu_time_schema() {
  TableSchema t = by_thread("cpu_time", "a thread and a kind of core that it ran on");
  t.add("core_class", as::label, "the cores' class");
  t.add("cluster", as::count, "their cluster");
  t.add("dur", as::duration, "how long it ran there");
  return t;
}

Table cpu_time_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  std::map<std::tuple<Utid, std::optional<std::uint32_t>, std::optional<std::string>>, std::int64_t> totals;
  for (const RowId row : select_sched(selector)) {
    if (!m.sched.dur[row].is_known() || !is_measured(m.threads[m.sched.utid[row]])) continue;
    const Cpu& cpu = m.cpu(m.sched.cpu[row]);
    totals[{m.sched.utid[row], cpu.cluster, cpu.core_class}] +=
        m.reach_of(m.sched.ts[row], m.sched.dur[row]).within({selector.from(), selector.to()}).length();
  }
  TableBuilder table(cpu_time_schema().result_columns());
  for (const auto& [key, dur] : totals)
    add_thread_row(table, m, std::get<0>(key), {std::get<2>(key), std::get<1>(key), dur});
  return with_notes(std::move(table).finish(), selector.notes(false));
}

TableSchema frequency_time_schema() {
  TableSchema t("frequency_time", "a CPU and a frequency that it had");
  t.add("cpu", as::cpu, "the CPU");
  t.add("khz", as::count, "the frequency");
  t.add("dur", as::duration, "how long it had it");
  t.add("busy_dur", as::duration, "for how much of that it ran a thread");
  return t;
}

Table frequency_time_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const Interval range = selector.range_in_trace();
  const RowsByKey samples = samples_by_cpu(m, "cpufreq");
  struct Times {
    std::int64_t all = 0;
    std::int64_t busy = 0;
  };
  std::map<std::pair<std::uint32_t, std::int64_t>, Times> totals;
  const auto add = [&](std::uint32_t cpu, Interval span, std::int64_t Times::*kind) {
    for_each_value(m, samples[cpu], span.within(range), [&](std::int64_t khz, Interval part) {
      totals[{cpu, khz}].*kind += part.length();
    });
  };
  for (const RowId row : select_cpus(selector)) add(m.cpus[row].id, range, &Times::all);
  for (const RowId row : select_sched(selector)) {
    if (is_measured(m.threads[m.sched.utid[row]]))
      add(m.sched.cpu[row], known_part_of_sched(m, row), &Times::busy);
  }
  TableBuilder table(frequency_time_schema().result_columns());
  for (const auto& [key, times] : totals)
    table.add_row({key.first, key.second, times.all, m.sched.ts.empty() ? Value() : times.busy});
  return with_notes(std::move(table).finish(), selector.notes(false));
}

}  // namespace zonetrace::trace
