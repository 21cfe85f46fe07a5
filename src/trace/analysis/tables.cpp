#include "trace/analysis/tables.hpp"

#include <bit>
#include <mutex>

#include "trace/analysis/base_names.hpp"
#include "trace/analysis/selections.hpp"
#include "trace/analysis/view_maker.hpp"

namespace zonetrace::trace {
namespace {

using SharedModel = std::shared_ptr<const Model>;
using Row = std::size_t;

bool lacks_a_whole_cpu(const Model& m) {
  const auto later = std::ranges::upper_bound(m.gaps, m.first_ts(), {}, &Gap::from);
  return std::any_of(m.gaps.begin(), later, [&](const Gap& gap) { return gap.to >= m.last_ts(); });
}

/// Without a single switch, or without those of a CPU that it may have run on, a CPU time is unknown, not 0.
Cell cpu_time(const Model& model, std::int64_t sum, Utid utid) {
  const bool known = utid != none ? !model.threads[utid].glimpsed : model.fact("scope") != "command";
  return known && !model.sched.ts.empty() && (sum > 0 || !lacks_a_whole_cpu(model)) ? Cell(sum) : Cell();
}

TableView process_view(const SharedModel& model) {
  ViewMaker t(model, model->processes.size());
  t.row_number("upid");
  t.integer("pid", t.rows(), [](const Model& m, Row r) { return m.processes[r].pid; });
  t.text("name", t.rows(), [](const Model& m, Row r) { return text_or_null(m, m.processes[r].name); });
  t.time("first_ts", [](const Model& m, Row r) { return time_or_null(m.processes[r].first_ts); });
  t.time("last_ts", [](const Model& m, Row r) { return time_or_null(m.processes[r].last_ts); });
  t.duration("cpu_dur", [](const Model& m, Row r) {
    return cpu_time(m, m.processes[r].cpu_dur, m.processes[r].main_thread);
  });
  return t.finish();
}

TableView thread_view(const SharedModel& model) {
  ViewMaker t(model, model->threads.size());
  t.row_number("utid");
  t.integer("tid", t.rows(), [](const Model& m, Row r) { return tid_or_null(m, static_cast<Utid>(r)); });
  t.text("name", t.rows() / 2, [](const Model& m, Row r) { return text_or_null(m, m.threads[r].name); });
  t.process_columns([](const Model& m, Row r) { return m.threads[r].upid; });
  t.time("first_ts", [](const Model& m, Row r) { return m.threads[r].first_ts; });
  t.time("last_ts", [](const Model& m, Row r) { return m.threads[r].last_ts; });
  t.duration("cpu_dur",
             [](const Model& m, Row r) { return cpu_time(m, m.threads[r].cpu_dur, static_cast<Utid>(r)); });
  return t.finish();
}

TableView event_view(const SharedModel& model) {
  ViewMaker t(model, model->events.ts.size());
  const auto utid = [](const Model& m, Row r) { return m.events.utid[r]; };
  t.row_number("id");
  t.time("ts", [](const Model& m, Row r) { return m.events.ts[r]; });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return m.events.cpu[r]; });
  t.integer("utid", t.threads(), utid);
  t.text("name", 20, [](const Model& m, Row r) { return m.event_names[m.events.kind[r]]; });
  t.text("args", t.rows() / 10, [](const Model& m, Row r, std::string& scratch) {
    const auto payload = m.payloads->read(m.events.payload[r], scratch);
    return payload ? Cell(*payload) : Cell();
  });
  t.thread_and_process_columns(utid);
  TableView view = t.finish();
  view.table.set_status([model] { return model->payloads->status(); });
  return view;
}

TableView sched_view(const SharedModel& model) {
  ViewMaker t(model, model->sched.ts.size());
  const auto utid = [](const Model& m, Row r) { return m.sched.utid[r]; };
  t.time("ts", [](const Model& m, Row r) { return m.sched.ts[r]; });
  t.duration("dur", [](const Model& m, Row r) { return dur_or_null(m.sched.dur[r]); });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return m.sched.cpu[r]; });
  t.integer("utid", t.threads(), utid);
  t.text("end_state", 3, [](const Model& m, Row r) { return word_or_null(name_of(m.sched.end_state[r])); });
  t.integer("priority", 5, [](const Model& m, Row r) { return m.sched.priority[r]; });
  t.thread_and_process_columns(utid);
  return t.finish();
}

TableView state_view(const SharedModel& model) {
  ViewMaker t(model, model->states.ts.size());
  const auto utid = [](const Model& m, Row r) { return m.states.utid[r]; };
  t.time("ts", [](const Model& m, Row r) { return m.states.ts[r]; });
  t.duration("dur", [](const Model& m, Row r) { return dur_or_null(m.states.dur[r]); });
  t.integer("utid", t.threads(), utid);
  t.text("state", 3, [](const Model& m, Row r) { return word_or_null(name_of(m.states.state[r])); });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return id_or_null(m.states.cpu(r)); });
  t.integer("waker_utid", t.threads(), [](const Model& m, Row r) { return id_or_null(m.states.waker(r)); });
  t.text("waker_kind", 3,
         [](const Model& m, Row r) { return word_or_null(name_of(m.states.waker_kind(r))); });
  t.integer("io_wait", 3, [](const Model& m, Row r) {
    const IoWait io = m.states.io_wait(r);
    return io == IoWait::unknown ? Cell() : Cell(std::int64_t{io == IoWait::yes ? 1 : 0});
  });
  t.text("blocked_function", 20,
         [](const Model& m, Row r) { return text_or_null(m, m.states.blocked_function(r)); });
  t.thread_and_process_columns(utid);
  t.thread_columns([](const Model& m, Row r) { return m.states.waker(r); }, "waker_tid", "waker_name");
  return t.finish();
}

struct LazyBaseNames {
  std::once_flag once;
  std::optional<BaseNames> names;
};

TableView slice_view(const SharedModel& model) {
  ViewMaker t(model, model->slices.ts.size());
  const auto utid = [](const Model& m, Row r) { return m.slice_track(r).utid; };
  t.row_number("id");
  t.time("ts", [](const Model& m, Row r) { return m.slices.ts[r]; });
  t.duration("dur", [](const Model& m, Row r) { return dur_or_null(m.slices.dur[r]); });
  t.text("name", 200, [](const Model& m, Row r) { return m.strings[m.slices.name[r]]; });
  t.text("base_name", 100, [lazy = std::make_shared<LazyBaseNames>()](const Model& m, Row r) {
    std::call_once(lazy->once, [&] { lazy->names.emplace(m); });
    return lazy->names->of(static_cast<RowId>(r));
  });
  t.text("kind", 2, [](const Model& m, Row r) { return name_of(m.slice_track(r).kind); });
  t.integer("utid", t.threads(), [utid](const Model& m, Row r) { return id_or_null(utid(m, r)); });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return id_or_null(m.slice_track(r).cpu); });
  t.text("track", 5, [](const Model& m, Row r) { return text_or_null(m, m.slice_track(r).name); });
  t.integer("depth", 4, [](const Model& m, Row r) { return m.slices.depth[r]; });
  t.integer("parent_id", t.rows() / 3, [](const Model& m, Row r) { return id_or_null(m.slices.parent[r]); });
  t.duration("self_dur", [](const Model& m, Row r) {
    const Duration dur = m.slices.dur[r];
    return dur.is_known() ? Cell(dur.extent() - m.slices.child_dur[r]) : Cell();
  });
  t.thread_columns(utid);
  t.process_columns([](const Model& m, Row r) { return m.process_of(m.slice_track(r)); });
  return t.finish();
}

TableView slice_detail_view(const SharedModel& model) {
  ViewMaker t(model, model->app_slices.slice.size());
  t.add("slice_id", Unit::none, {.ascending = true, .distinct = t.rows()},
        [](const Model& m, Row r) { return m.app_slices.slice[r]; });
  t.text("category", 10, [](const Model& m, Row r) { return text_or_null(m, m.app_slices.category[r]); });
  t.text("args", t.rows() / 2,
         [](const Model& m, Row r) { return word_or_null(m.app_slices.text_of(m.app_slices.args[r])); });
  return t.finish();
}

TableView flow_view(const SharedModel& model) {
  ViewMaker t(model, model->flows.size());
  t.integer("from_slice_id", t.rows(), [](const Model& m, Row r) { return m.flows[r].from; });
  t.integer("to_slice_id", t.rows(), [](const Model& m, Row r) { return m.flows[r].to; });
  return t.finish();
}

TableView counter_view(const SharedModel& model) {
  ViewMaker t(model, model->counters.ts.size());
  t.time("ts", [](const Model& m, Row r) { return m.counters.ts[r]; });
  t.text("name", 20, [](const Model& m, Row r) { return m.strings[m.counter_track(r).name]; });
  t.add("value", Unit::none, {.type = ColumnTraits::Type::number, .distinct = t.rows() / 10},
        [](const Model& m, Row r) {
          return m.counter_track(r).real ? Cell(std::bit_cast<double>(m.counters.value[r]))
                                         : Cell(m.counters.value[r]);
        });
  t.process_columns([](const Model& m, Row r) { return m.counter_track(r).upid; });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return id_or_null(m.counter_track(r).cpu); });
  return t.finish();
}

TableView sample_view(const SharedModel& model) {
  ViewMaker t(model, model->samples.ts.size());
  const auto utid = [](const Model& m, Row r) { return m.samples.utid[r]; };
  const auto innermost = [](const Model& m, Row r) {
    return m.samples.stack[r] == none ? StackFrame() : m.stacks[m.samples.stack[r]];
  };
  t.time("ts", [](const Model& m, Row r) { return m.samples.ts[r]; });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return id_or_null(m.samples.cpu[r]); });
  t.integer("utid", t.threads(), utid);
  t.text("event", 2, [](const Model& m, Row r) { return text_or_null(m, m.samples.event[r]); });
  t.integer("period", 2, [](const Model& m, Row r) {
    return m.samples.period[r] == 0 ? Cell() : Cell(m.samples.period[r]);
  });
  t.integer("stack_id", t.rows() / 4, [](const Model& m, Row r) { return id_or_null(m.samples.stack[r]); });
  t.text("function", 200, [=](const Model& m, Row r) { return text_or_null(m, innermost(m, r).function); });
  t.text("module", 20, [=](const Model& m, Row r) { return text_or_null(m, innermost(m, r).module); });
  t.thread_and_process_columns(utid);
  return t.finish();
}

TableView stack_view(const SharedModel& model) {
  ViewMaker t(model, model->stacks.size());
  const auto frame = [](const Model& m, Row r) { return m.stacks[static_cast<StackId>(r)]; };
  t.row_number("id");
  t.integer("parent_id", t.rows() / 2, [=](const Model& m, Row r) { return id_or_null(frame(m, r).caller); });
  t.text("function", 200, [=](const Model& m, Row r) { return text_or_null(m, frame(m, r).function); });
  t.text("module", 20, [=](const Model& m, Row r) { return text_or_null(m, frame(m, r).module); });
  return t.finish();
}

TableView cpu_view(const SharedModel& model) {
  ViewMaker t(model, model->cpus.size());
  t.integer("cpu", t.rows(), [](const Model& m, Row r) { return m.cpus[r].id; });
  t.integer("cluster", 3, [](const Model& m, Row r) { return number_or_null(m.cpus[r].cluster); });
  t.text("class", 3, [](const Model& m, Row r) { return word_or_null(m.cpus[r].core_class); });
  t.integer("max_khz", 3, [](const Model& m, Row r) { return number_or_null(m.cpus[r].max_khz); });
  return t.finish();
}

TableView gap_view(const SharedModel& model) {
  ViewMaker t(model, model->gaps.size());
  t.time("ts", [](const Model& m, Row r) { return m.gaps[r].from; });
  t.duration("dur", [](const Model& m, Row r) { return m.gaps[r].span().length(); });
  t.integer("cpu", t.cpus(), [](const Model& m, Row r) { return id_or_null(m.gaps[r].cpu); });
  t.text("reason", 3, [](const Model& m, Row r) { return name_of(m.gaps[r].reason); });
  return t.finish();
}

TableView metadata_view(const SharedModel& model) {
  ViewMaker t(model, model->metadata.size());
  t.text("name", t.rows(), [](const Model& m, Row r) { return std::string_view(m.metadata[r].first); });
  t.text("value", t.rows(), [](const Model& m, Row r) { return std::string_view(m.metadata[r].second); });
  return t.finish();
}

TableView diagnostic_view(const SharedModel& model) {
  ViewMaker t(model, model->diagnostics.size());
  t.text("name", t.rows(), [](const Model& m, Row r) { return std::string_view(m.diagnostics[r].name); });
  t.integer("count", t.rows(), [](const Model& m, Row r) { return m.diagnostics[r].count; });
  t.text("detail", t.rows(), [](const Model& m, Row r) { return std::string_view(m.diagnostics[r].detail); });
  return t.finish();
}

}  // namespace

std::span<const TableKind> table_kinds() {
  constexpr std::string_view no_switches =
      "this trace has no sched_switch events; record with 'atrace sched'";
  static constexpr TableKind kinds[] = {
      {"process", process_view, select_processes,
       "this trace does not say which process a thread is in; 'threads' lists its threads"},
      {"thread", thread_view, select_threads},
      {"event", event_view, select_events},
      {"sched", sched_view, select_sched, no_switches},
      {"thread_state", state_view, select_states, no_switches},
      {"slice", slice_view, select_slices,
       "this trace has no markers; record with 'atrace gfx view -a PACKAGE'"},
      {"slice_detail", slice_detail_view, select_slice_details},
      {"flow", flow_view, select_flows},
      {"counter", counter_view, select_counters,
       "this trace has no counters; record with 'atrace freq idle'"},
      {"sample", sample_view, select_samples, "this trace has no stack samples"},
      {"stack", stack_view},
      {"cpu", cpu_view, select_cpus},
      {"metadata", metadata_view},
      {"diagnostic", diagnostic_view},
      {"gap", gap_view, select_gaps},
  };
  return kinds;
}

}  // namespace zonetrace::trace
