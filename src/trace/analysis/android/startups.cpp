#include "trace/analysis/android/startups.hpp"
#include "trace/analysis/android/packages.hpp"

#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"

namespace zonetrace::trace {
namespace {

/// `steps` and `frames` are the slices that may be a phase, by thread.
std::vector<Phase> phases_of(const Model& m, const RowsByKey& steps, const RowsByKey& frames,
                             const Startup& startup) {
  std::vector<Phase> phases;
  Timestamp done = startup.span.from;
  RowId unused = 0;
  const auto next_of = [&](const RowsByKey& by_thread) {
    const Rows rows = by_thread[startup.main_thread];
    const auto next = std::ranges::partition_point(
        rows, [&](RowId slice) { return slice < unused || m.slices.ts[slice] < done; });
    return next == rows.end() ? none : *next;
  };
  for (bool drew = false; startup.main_thread != none;) {
    const RowId frame = drew || phases.empty() ? none : next_of(frames);
    const RowId slice = std::min(next_of(steps), frame);
    if (slice == none || m.slices.ts[slice] >= startup.span.to) break;
    const Interval span = reach_of_slice(m, slice).within(startup.span);
    if (span.from > done)
      phases.push_back({phases.empty() ? "before the app" : "between", none, {done, span.from}});
    phases.push_back({slice == frame ? "first frame" : m.strings[m.slices.name[slice]], slice, span});
    drew = drew || slice == frame;
    done = span.to;
    unused = slice + 1;
  }
  if (done < startup.span.to || phases.empty()) {
    phases.push_back({phases.empty() ? "whole start" : "until shown", none, {done, startup.span.to}});
  }
  return phases;
}

Value type_of(const Startup& startup) {
  if (!startup.type.empty()) return startup.type;
  constexpr std::pair<std::string_view, std::string_view> by_step[] = {
      {"bindApplication", "cold"}, {"activityStart", "warm"}, {"activityResume", "hot"}};
  for (const auto& step : by_step) {
    // The step of a colder start may be in the part that is missing.
    if (startup.damaged && step.second != "cold") break;
    if (std::ranges::count(startup.phases, step.first, &Phase::name) > 0) return step.second;
  }
  return {};
}

MainCause cause_in(Explainer& explainer, const Startup& startup, Interval span, RowId slice) {
  if (startup.main_thread == none) return unknown_cause("the app's main thread is not in the trace");
  if (startup.damaged && explainer.model().gap_index.first_hiding_all(span))
    return unknown_cause(circumstances::events_lost.words);
  const Subject subject{slice, startup.main_thread, span};
  const MainCause main = main_cause(explainer, {&subject, 1});
  return startup.damaged ? cause_so_far(main) : main;
}

/// Calls `add_rows(rows, id, startup)` for each start that passes.
template <class AddRows>
Table table_of_starts(const Model& m, const std::vector<Startup>& startups, const Filter& filter,
                      const TableSchema& schema, AddRows add_rows) {
  const Selector selector(m, filter);
  TableBuilder rows(schema.result_columns());
  for (std::size_t id = 0; id < startups.size(); ++id) {
    if (startup_passes(selector, startups[id])) add_rows(rows, id, startups[id]);
  }
  const Table table = std::move(rows).finish();
  if (startups.empty())
    return with_notes(table, {"this trace has no app start; record one with 'atrace am wm view sched'"});
  return table.empty() ? with_notes(table, selector.notes(true)) : table;
}

}  // namespace

void find_phases(const Model& m, std::vector<Startup>& startups) {
  if (startups.empty()) return;
  const RowsByKey steps = slices_by_thread(m, SliceKind::thread, [&](RowId slice) {
    const std::string_view name = m.strings[m.slices.name[slice]];
    return name == "ActivityThreadMain" || name == "bindApplication" || name == "activityStart" ||
           name == "activityRestart" || name == "activityResume";
  });
  const RowsByKey frames = slices_by_thread(m, SliceKind::thread, [&](RowId slice) {
    return m.strings[m.slices.name[slice]].starts_with("Choreographer#doFrame");
  });
  for (Startup& startup : startups) startup.phases = phases_of(m, steps, frames, startup);
}

std::vector<Startup> find_startups_in_full(const Model& m) {
  std::vector<Startup> startups = find_startups(m);
  find_phases(m, startups);
  find_full_durs(m, startups);
  return startups;
}

TableSchema startup_schema() {
  TableSchema t("startup", "a start of an Android app");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it began");
  t.add("dur", as::duration, "the time until the app was shown");
  t.add("package", as::label, "the app");
  t.add("type", as::label, "`cold`, `warm` or `hot`");
  t.add("pid", as::pid, "the app's process");
  t.add("cause", as::label, "the cause that took most of its main thread's time, as in `why`");
  t.add("detail", as::text, "the evidence for `diagnosis`");
  t.add("slice_id", as::slice, "the system's marker of it");
  t.add("full_dur", as::duration, "the time until the app called `reportFullyDrawn`, and at least `dur`");
  t.add("diagnosis", as::label, "that of its costliest part in `startup_cost`");
  t.add("advice", as::text, "what to do about that");
  return t;
}

Table startups_table(Explainer& explainer, const Filter& filter) {
  const Model& m = explainer.model();
  const std::vector<Startup> startups = find_startups_in_full(m);
  StartupCosts costs(explainer, startups);
  return table_of_starts(
      m, startups, filter, startup_schema(), [&](TableBuilder& rows, std::size_t id, const Startup& startup) {
        const StartupCost main = main_cost(costs.of(startup));
        std::string advice(main.advice);
        if (is_debuggable(m, startup.package)) advice = std::string(advice_for_debuggable) + " " + advice;
        rows.add_row({id, startup.span.from, startup.ended ? Value(startup.span.length()) : Value(),
                      startup.package, type_of(startup), pid_of(m, startup.upid),
                      cause_in(explainer, startup, startup.span, none).cause, main.verdict.evidence,
                      startup.markers.front(), startup.full_dur, name_of(main.verdict.diagnosis), advice});
      });
}

TableSchema startup_cost_schema() {
  TableSchema t("startup_cost",
                "a thing that an app's start took time for, costliest first, or that went on beside it");
  t.add("startup_id", as::count, "the start");
  t.add("what", as::label, "the diagnosis, or a closer name such as `inflation`");
  t.add("diagnosis", as::label, "as in `why`");
  t.add("dur", as::duration, "how long it took in all");
  t.add("count", as::count, "how many calls or markers there were, where they are counted");
  t.add("detail", as::text, "the evidence");
  t.add("advice", as::text, "what to do");
  t.add("is_part", as::flag, "1 for the rows that add up to the start; 0 for what went on beside it");
  t.add("slice_id", as::slice, "a slice that shows it");
  return t;
}

Table startup_costs_table(Explainer& explainer, const Filter& filter) {
  const std::vector<Startup> startups = find_startups_in_full(explainer.model());
  StartupCosts costs(explainer, startups);
  return table_of_starts(
      explainer.model(), startups, filter, startup_cost_schema(),
      [&](TableBuilder& rows, std::size_t id, const Startup& startup) {
        for (const StartupCost& cost : costs.of(startup)) {
          const Verdict& verdict = cost.verdict;
          rows.add_row({id, cost.what, name_of(verdict.diagnosis), verdict.cost == 0 ? Value() : verdict.cost,
                        cost.count, verdict.evidence, cost.advice, cost.is_part, id_or_null(verdict.slice)});
        }
      });
}

TableSchema startup_phase_schema() {
  TableSchema t("startup_phase", "a step of an app's start; they add up to it");
  t.add("startup_id", as::count, "the start");
  t.add("name", as::label, "the step, such as `bindApplication` or `first frame`");
  t.add("ts", as::time, "when it began");
  t.add("dur", as::duration, "how long it took");
  t.add("cause", as::label, "the cause that took most of that, as in `why`");
  t.add("detail", as::text, "the same in words");
  t.add("slice_id", as::slice, "its marker, if it has one");
  return t;
}

Table startup_phases_table(Explainer& explainer, const Filter& filter) {
  return table_of_starts(
      explainer.model(), find_startups_in_full(explainer.model()), filter, startup_phase_schema(),
      [&](TableBuilder& rows, std::size_t id, const Startup& startup) {
        // Which frame is the first, and what lies between, is known only of a start that is all there.
        for (const Phase& phase :
             startup.damaged ? std::vector<Phase>{{"whole start", none, startup.span}} : startup.phases) {
          const MainCause main = cause_in(explainer, startup, phase.span, phase.slice);
          const bool has_ended = startup.ended || phase.span.to < startup.span.to;
          rows.add_row({id, phase.name, phase.span.from, has_ended ? Value(phase.span.length()) : Value(),
                        main.cause, main.detail, id_or_null(phase.slice)});
        }
      });
}

}  // namespace zonetrace::trace
