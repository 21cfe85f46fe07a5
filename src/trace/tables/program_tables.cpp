#include <bit>

#include "trace/kernel/counter_units.hpp"
#include "trace/model/base_names.hpp"
#include "trace/tables/tables.hpp"

// What programs and drivers say of their own work.
namespace zonetrace::trace {
namespace {

template <class T>
Source of_track(T SliceTrack::*member) {
  return computed([member](const Model& m, std::size_t row) { return m.slice_track(row).*member; });
}

template <class T>
Source of_track(T CounterTrack::*member) {
  return computed([member](const Model& m, std::size_t row) { return m.counter_track(row).*member; });
}

TableSchema slice_table() {
  TableSchema t("slice", "a marked section, an interrupt, a work item or a binder call",
                [](const Model& m) { return m.slices.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::slices, column); };
  t.add("id", as::key, "its number, which `why --slice` takes");
  t.add("ts", as::start, "when it began", of(&SliceColumns::ts));
  t.add("dur", as::length, "how long it lasted; 0 for an instant", of(&SliceColumns::dur));
  t.add("name", as::label.named(slice_name), "its name", of(&SliceColumns::name));
  t.add("base_name", as::label, "its name without the ids that make each instance unique",
        computed([](const Model& m, std::size_t row) { return m.base_names().of(static_cast<RowId>(row)); }));
  t.add("kind", as::one_of(slice_kind_names), "what marked it", of_track(&SliceTrack::kind));
  t.add("utid", as::thread.or_null(), "its thread; an async slice and an interrupt have none",
        of_track(&SliceTrack::utid));
  t.add("cpu", as::cpu.or_null(), "the CPU of an interrupt", of_track(&SliceTrack::cpu));
  t.add("track", as::label.or_null(), "the name of its track, if it is not the thread's own",
        of_track(&SliceTrack::name));
  t.add("depth", as::count, "how many slices it is nested in", of(&SliceColumns::depth));
  t.add("parent_id", as::parent, "the slice that it is nested in", of(&SliceColumns::parent));
  t.add("self_dur", as::duration.or_null(), "its `dur` less that of its children",
        computed([](const Model& m, std::size_t row) {
          const Duration dur = m.slices.dur[row];
          return dur.is_known() ? Cell(dur.extent() - m.slices.child_dur[row]) : Cell();
        }));
  t.look_up_thread("utid");
  t.add("upid", as::process, "its process",
        computed([](const Model& m, std::size_t row) { return m.process_of(m.slice_track(row)); }));
  t.look_up_process();
  t.add_hidden("child_dur", as::duration, of(&SliceColumns::child_dur));
  t.add_hidden("track_id", as::row_of("slice_track"), of(&SliceColumns::track));
  t.add_hidden(
      "async_utid", as::row_of("thread").or_null(),
      stored([](const Model& m, std::size_t row) { return m.async_threads.find(static_cast<RowId>(row)); },
             [](Model& m, std::size_t row, std::int64_t utid) {
               if (utid >= 0) m.async_threads.put(static_cast<RowId>(row), static_cast<Utid>(utid));
             }));
  t.when_empty = "this trace has no markers; record with 'atrace gfx view -a PACKAGE'";
  return t;
}

TableSchema slice_track_table() {
  TableSchema t("slice_track", "", [](const Model& m) { return m.slice_tracks.size(); });
  const auto of = [](auto member) { return stored(&Model::slice_tracks, member); };
  t.add_hidden("kind", as::one_of(slice_kind_names), of(&SliceTrack::kind));
  t.add_hidden("utid", as::thread.or_null(), of(&SliceTrack::utid));
  t.add_hidden("upid", as::process, of(&SliceTrack::upid));
  t.add_hidden("cpu", as::seen_cpu.or_null(), of(&SliceTrack::cpu));
  t.add_hidden("name", as::label.or_null(), of(&SliceTrack::name));
  return t;
}

TableSchema slice_detail_table() {
  TableSchema t("slice_detail", "a slice that has a category, arguments or a CPU time",
                [](const Model& m) { return m.app_slices.slice.size(); });
  t.add("slice_id", as::slice.ascending(), "the slice", stored(&Model::app_slices, &AppSliceColumns::slice));
  t.add("category", as::label.or_null(), "its category",
        stored(&Model::app_slices, &AppSliceColumns::category));
  t.add("args", as::text, "its arguments as a JSON object, for `args ->> 'key'`",
        {.cell = [](const Model& m, std::size_t row,
                    std::string&) { return text_or_null(m.app_slices.text_of(m.app_slices.args[row])); },
         .put =
             [](Model& m, std::size_t, const Cell& text) {
               m.app_slices.args.push_back(m.app_slices.add_args(std::get<std::string_view>(text)));
             }});
  t.add("cpu_dur", as::duration.or_null(), "its thread's CPU time within it, if its writer measured that",
        shown_as(stored([](const Model& m, std::size_t row) { return m.app_slices.cpu_dur_of(row); },
                        [](Model& m, std::size_t row, std::int64_t time) {
                          if (time >= 0) m.app_slices.set_cpu_dur(row, time);
                        }),
                 [](const Model& m, std::size_t row) {
                   const std::int64_t time = m.app_slices.cpu_dur_of(row);
                   return time >= 0 && m.slices.dur[m.app_slices.slice[row]].is_known() ? Cell(time) : Cell();
                 }));
  return t;
}

TableSchema flow_table() {
  TableSchema t("flow", "a binder transaction and its handling, or a link that the program stated",
                [](const Model& m) { return m.flows.size(); });
  t.add("from_slice_id", as::slice, "where it starts", stored(&Model::flows, &Flow::from));
  t.add("to_slice_id", as::slice, "where it leads", stored(&Model::flows, &Flow::to));
  return t;
}

TableSchema counter_table() {
  TableSchema t("counter", "a value that a counter took",
                [](const Model& m) { return m.counters.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::counters, column); };
  t.add("ts", as::start, "when it took it", of(&CounterColumns::ts));
  t.add("name", as::label.named("counter"), "the counter", of_track(&CounterTrack::name));
  t.add("value", as::number, "an exact integer when it is whole",
        shown_as(of(&CounterColumns::value), [](const Model& m, std::size_t row) {
          const std::int64_t bits = m.counters.value[row];
          return m.counter_track(row).real ? Cell(std::bit_cast<double>(bits)) : Cell(bits);
        }));
  t.add("upid", as::process, "the process that it belongs to", of_track(&CounterTrack::upid));
  t.look_up_process();
  t.add("cpu", as::cpu.or_null(), "the CPU that it belongs to", of_track(&CounterTrack::cpu));
  t.add("unit", as::label.or_null(), "of its value, such as `kHz` or `bytes`, where that is known",
        computed([](const Model& m, std::size_t row) {
          return text_or_null(kernel::unit_of(m, m.counter_track(row)));
        }));
  t.add_hidden("track_id", as::row_of("counter_track"), of(&CounterColumns::track));
  t.when_empty = "this trace has no counters; record with 'atrace freq idle'";
  return t;
}

TableSchema counter_track_table() {
  TableSchema t("counter_track", "", [](const Model& m) { return m.counter_tracks.size(); });
  const auto of = [](auto member) { return stored(&Model::counter_tracks, member); };
  t.add_hidden("name", as::label.named("counter"), of(&CounterTrack::name));
  t.add_hidden("upid", as::process, of(&CounterTrack::upid));
  t.add_hidden("cpu", as::seen_cpu.or_null(), of(&CounterTrack::cpu));
  t.add_hidden("real", as::flag, of(&CounterTrack::real));
  t.add_hidden("from_app", as::flag, of(&CounterTrack::from_app));
  t.add_hidden("polled", as::flag, of(&CounterTrack::polled));
  t.add_hidden("unit", as::label.or_null(), of(&CounterTrack::unit));
  t.add_hidden("description", as::label.or_null(), of(&CounterTrack::description));
  return t;
}

TableSchema sample_table() {
  TableSchema t("sample", "a sample of a call stack", [](const Model& m) { return m.samples.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::samples, column); };
  const auto innermost = [](StringId StackFrame::*member) {
    return computed([member](const Model& m, std::size_t row) {
      return m.samples.stack[row] == none ? none : m.stacks[m.samples.stack[row]].*member;
    });
  };
  t.add("ts", as::start, "when it was taken", of(&SampleColumns::ts));
  t.add("cpu", as::cpu.or_null(), "where it was taken", of(&SampleColumns::cpu));
  t.add("utid", as::thread, "the thread", of(&SampleColumns::utid));
  t.add("event", as::label.or_null(), "what was counted, such as `cpu-clock`", of(&SampleColumns::event));
  t.add("period", as::count.with(&Meaning::least, 1).or_null(), "how much of that it stands for",
        of(&SampleColumns::period));
  t.add("stack_id", as::row_of("stack").or_null().named("function"), "its innermost frame",
        of(&SampleColumns::stack));
  t.add("function", as::label.or_null(), "that frame's function", innermost(&StackFrame::function));
  t.add("module", as::label.or_null(), "that frame's library or program", innermost(&StackFrame::module));
  t.look_up_thread_and_process();
  t.when_empty = "this trace has no stack samples";
  return t;
}

TableSchema stack_table() {
  TableSchema t("stack", "a frame of a call stack, under its callers",
                [](const Model& m) { return m.stacks.size(); });
  const auto of = [](auto member) { return stored(&Model::stacks, member); };
  t.add("id", as::key, "its number");
  t.add("parent_id", as::parent, "its caller; NULL for the outermost", of(&StackFrame::caller));
  t.add("function", as::label.or_null(), "the function", of(&StackFrame::function));
  t.add("module", as::label.or_null(), "its library or program", of(&StackFrame::module));
  return t;
}

TableSchema allocation_table() {
  TableSchema t = TableSchema::of_records("allocation", "a group of allocations and frees from one place");
  t.add("ts", as::start, "when they were counted; a heap dump counts what happened since the one before");
  t.add("upid", as::process, "");
  t.look_up_process();
  t.add("stack_id", as::row_of("stack").or_null().named("function"), "the innermost frame that allocated");
  t.add("slice_id", as::row_of("slice").or_null(), "the slice that they were made in");
  t.add("bytes", as::bytes, "allocated; an estimate where allocations are sampled");
  t.add("freed_bytes", as::bytes.or_null(), "freed, of all that this place has allocated so far");
  t.add("count", as::count, "allocations; where they are sampled, those that were");
  t.add("freed_count", as::count.or_null(), "frees, counted in the same way");
  t.add("heap", as::label.or_null().named("heap"), "the allocator, such as `libc.malloc`");
  t.add("function", as::label.or_null(), "that frame's function",
        computed([stack = t.find("stack_id")->number](const Model& m, std::size_t row) {
          const std::int64_t id = stack(m, row);
          return id < 0 ? none : m.stacks[static_cast<StackId>(id)].function;
        }));
  t.when_empty =
      "this trace has no heap profile; add the data source android.heapprofd to Perfetto's configuration";
  return t;
}

}  // namespace

void declare_program_tables(std::vector<TableSchema>& tables) {
  for (const auto declare : {slice_table, slice_track_table, slice_detail_table, flow_table, counter_table,
                             counter_track_table, sample_table, stack_table, allocation_table})
    tables.push_back(declare());
}

}  // namespace zonetrace::trace
