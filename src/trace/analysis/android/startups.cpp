#include "trace/analysis/android/startups.hpp"

#include "trace/analysis/view_maker.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

struct Phase {
  std::string_view name;
  RowId slice;
  Interval span;
};

/// The main thread's known steps, and the time around them. They add up to the start.
std::vector<Phase> phases_of(const Model& m, const RowsByKey& slices, const Startup& startup) {
  std::vector<Phase> phases;
  Timestamp done = startup.span.from;
  bool drew = false;
  const Rows rows = startup.main_thread == none ? Rows() : slices[startup.main_thread];
  for (const RowId slice : rows.subspan(started_by(rows, m.slices.ts, startup.span.from - 1))) {
    const Interval span = reach_of_slice(m, slice).within(startup.span);
    if (span.from >= startup.span.to) break;
    std::string_view name = m.strings[m.slices.name[slice]];
    const bool first_frame = name.starts_with("Choreographer#doFrame") && !drew && !phases.empty();
    const bool known = name == "ActivityThreadMain" || name == "bindApplication" || name == "activityStart" ||
                       name == "activityRestart" || name == "activityResume";
    if (span.from < done || (!known && !first_frame)) continue;
    if (first_frame) name = "first frame";
    drew = drew || first_frame;
    if (span.from > done)
      phases.push_back({phases.empty() ? "before the app" : "between", none, {done, span.from}});
    phases.push_back({name, slice, span});
    done = span.to;
  }
  if (done < startup.span.to || phases.empty()) {
    phases.push_back({phases.empty() ? "whole start" : "until shown", none, {done, startup.span.to}});
  }
  return phases;
}

Value type_of(const Startup& startup, const std::vector<Phase>& phases) {
  if (!startup.type.empty()) return startup.type;
  constexpr std::pair<std::string_view, std::string_view> by_step[] = {
      {"bindApplication", "cold"}, {"activityStart", "warm"}, {"activityResume", "hot"}};
  for (const auto& step : by_step) {
    if (std::any_of(phases.begin(), phases.end(), [&](const Phase& p) { return p.name == step.first; }))
      return step.second;
  }
  return {};
}

MainCause cause_in(Explainer& explainer, const Startup& startup, Interval span, RowId slice) {
  if (startup.main_thread == none)
    return {name_of(Cause::unknown), "the app's main thread is not in the trace"};
  const Subject subject{slice, startup.main_thread, span};
  return main_cause(explainer, {&subject, 1});
}

/// Calls `add_rows(rows, id, startup, phases)` for each start that passes.
template <class AddRows>
Table table_of_starts(const Model& m, const Filter& filter, std::vector<Column> columns, AddRows add_rows) {
  const Selector selector(m, filter);
  const std::vector<Startup> startups = find_startups(m);
  const RowsByKey slices = slices_by_thread(m);
  TableBuilder rows(std::move(columns));
  for (std::size_t id = 0; id < startups.size(); ++id) {
    if (startup_passes(selector, startups[id]))
      add_rows(rows, id, startups[id], phases_of(m, slices, startups[id]));
  }
  const Table table = std::move(rows).finish();
  if (startups.empty())
    return with_notes(table, {"this trace has no app start; record one with 'atrace am wm view sched'"});
  return table.empty() ? with_notes(table, selector.notes(true)) : table;
}

}  // namespace

Table startups_table(Explainer& explainer, const Filter& filter) {
  const Model& m = explainer.model();
  return table_of_starts(
      m, filter,
      {{"id"},
       {"ts", Unit::timestamp},
       {"dur", Unit::duration},
       {"package"},
       {"type"},
       {"pid"},
       {"cause"},
       {"detail"},
       {"slice_id"}},
      [&](TableBuilder& rows, std::size_t id, const Startup& startup, const std::vector<Phase>& phases) {
        const MainCause main = cause_in(explainer, startup, startup.span, none);
        rows.add_row({id, startup.span.from, startup.ended ? Value(startup.span.length()) : Value(),
                      startup.package, type_of(startup, phases), pid_of(m, startup.upid), main.cause,
                      main.detail, startup.markers.front()});
      });
}

Table startup_phases_table(Explainer& explainer, const Filter& filter) {
  return table_of_starts(
      explainer.model(), filter,
      {{"startup_id"},
       {"name"},
       {"ts", Unit::timestamp},
       {"dur", Unit::duration},
       {"cause"},
       {"detail"},
       {"slice_id"}},
      [&](TableBuilder& rows, std::size_t id, const Startup& startup, const std::vector<Phase>& phases) {
        for (const Phase& phase : phases) {
          const MainCause main = cause_in(explainer, startup, phase.span, phase.slice);
          rows.add_row({id, phase.name, phase.span.from, phase.span.length(), main.cause, main.detail,
                        Value::from(id_or_null(phase.slice))});
        }
      });
}

}  // namespace zonetrace::trace
