#include "trace/analysis/android/call_tables.hpp"

#include "trace/analysis/results.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/model/base_names.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::string_view no_binder_calls =
    "this trace has no binder calls; record them with 'atrace binder_driver aidl hal'";
constexpr std::string_view no_lock_waits =
    "this trace shows no wait for a lock; Android marks them with 'atrace dalvik bionic'";

Value unless_empty(std::string_view text) { return text.empty() ? Value() : text; }
Value owner_tid_of(const LockWait& wait) { return wait.owner_tid == 0 ? Value() : wait.owner_tid; }

Value dur_of_slice(const Model& m, RowId slice) {
  return m.slices.dur[slice].is_known() ? m.slices.dur[slice].extent() : Value();
}

/// With the five columns that are looked up for a thread.
std::vector<Value> with_thread(const Model& m, std::vector<Value> row, Utid utid,
                               std::initializer_list<Value> rest = {}) {
  const Upid upid = m.process_of(utid);
  row.insert(row.end(), {tid_of(m, utid), thread_name_of(m, utid), id_or_null(upid), pid_of(m, upid),
                         process_name_of(m, upid)});
  row.insert(row.end(), rest);
  return row;
}

/// The indexes of those that pass. --name may match any of `names_of(wait)`.
std::vector<RowId> passing_waits(Selector& selector, const auto& waits, std::string_view what,
                                 auto names_of) {
  const Model& m = selector.model();
  std::vector<RowId> chosen;
  for (RowId index = 0; index < waits.size(); ++index) {
    const RowId slice = waits[index].slice;
    const Interval span = reach_of_slice(m, slice);
    if (selector.thread_passes(waits[index].utid) && selector.span_passes(span.from, m.slices.dur[slice]) &&
        selector.ran_on_cpus(waits[index].utid, {span.from, std::max(span.to, span.from + 1)}))
      chosen.push_back(index);
  }
  if (selector.filter().names.empty()) return chosen;

  StringPool names;
  std::vector<std::pair<RowId, StringId>> named;
  for (const RowId index : chosen) {
    for (const auto& name : names_of(waits[index])) named.emplace_back(index, names.intern(name));
  }
  std::vector<Selector::Named> things;
  for (StringId name = 0; name < names.size(); ++name) things.push_back({names[name]});
  const std::vector<bool> passes = selector.match_names(things, what);
  chosen.clear();
  for (const auto& [index, name] : named) {
    if (passes[name] && (chosen.empty() || chosen.back() != index)) chosen.push_back(index);
  }
  return chosen;
}

std::vector<RowId> passing_calls(Selector& selector, const BinderCalls& calls) {
  return passing_waits(selector, calls.all(), "binder call",
                       [&](const BinderCall& call) { return std::array{calls.name_of(call)}; });
}

std::vector<RowId> passing_lock_waits(Selector& selector, const std::vector<LockWait>& waits) {
  return passing_waits(selector, waits, "lock or method", [&](const LockWait& wait) {
    const ContentionMarker& marker = wait.marker;
    return std::array{
        marker.lock,           marker.owner.method,           marker.owner.short_method(),
        marker.blocked.method, marker.blocked.short_method(), selector.model().base_names().of(wait.slice)};
  });
}

Table finish_waits(TableBuilder rows, const Selector& selector, bool trace_has_none,
                   std::string_view advice) {
  const Table table = std::move(rows).finish();
  return with_notes(table, trace_has_none ? std::vector{std::string(advice)} : selector.notes(table.empty()));
}

Value server_pid_of(const BinderCalls& calls, const BinderCall& call) {
  const Upid upid = calls.model().process_of(call.server);
  return upid != none ? pid_of(calls.model(), upid) : Value(calls.address_of(call).pid);
}

Value role_in_words(const Roles& roles, Utid utid) {
  if (roles.is_main_thread(utid) || roles.is_ui_thread(utid)) return "main";
  return roles.is_render_thread(utid) ? "render" : Value();
}

void add_cost_columns(TableSchema& t, const char* count) {
  t.add("role", as::label, "`main` or `render`, if the thread is one of those");
  t.add(count, as::count, "how often it waited");
  t.add("total_dur", as::duration, "how long in all; a wait that has not ended counts so far");
  t.add("max_dur", as::duration, "the longest wait");
}

}  // namespace

void put_felt_costs_first(const Model& m, const Roles& roles, std::vector<WaitCost>& costs) {
  const auto is_drawing = [&](Utid utid) { return roles.is_ui_thread(utid) || roles.is_render_thread(utid); };
  std::vector<bool> draws(m.processes.size());
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    if (is_drawing(utid) && m.process_of(utid) != none) draws[m.process_of(utid)] = true;
  }
  std::ranges::stable_sort(costs, {}, [&](const WaitCost& cost) {
    if (!roles.is_main_or_render_thread(cost.utid)) return 2;
    const Upid upid = m.process_of(cost.utid);
    return is_drawing(cost.utid) || (upid != none && draws[upid]) ? 0 : 1;
  });
}

TableSchema binder_call_schema() {
  TableSchema t("binder_call", "a binder transaction");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it was sent");
  t.add("dur", as::duration, "the time until the reply came: 0 if it is one-way, and NULL if none did");
  t.add("utid", as::thread, "the caller");
  t.add("name", as::label, "`INTERFACE::METHOD`, or else the server's longest slice in it, or else `code N`");
  t.add("oneway", as::flag, "1 if the caller does not wait");
  t.add("server_tid", as::tid, "the thread that handled it");
  t.add("server_pid", as::pid, "the process that it was sent to");
  t.add("server_name", as::label, "that process's name");
  t.add("server_dur", as::duration, "the server's time on it; of a one-way call, only a marker shows that");
  t.add("slice_id", as::slice, "the caller's slice");
  t.look_up_thread_and_process();
  t.add("code", as::count, "the method's number in its interface");
  return t;
}

Table binder_calls_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const BinderCalls calls(m);
  TableBuilder rows(binder_call_schema().result_columns());
  for (const RowId id : passing_calls(selector, calls)) {
    const BinderCall& call = calls.all()[id];
    rows.add_row(
        with_thread(m,
                    {id, m.slices.ts[call.slice], dur_of_slice(m, call.slice), call.utid, calls.name_of(call),
                     call.oneway, tid_of(m, call.server), server_pid_of(calls, call),
                     unless_empty(calls.server_name_of(call)), calls.server_dur_of(call), call.slice},
                    call.utid, {calls.address_of(call).code}));
  }
  return finish_waits(std::move(rows), selector, calls.all().empty(), no_binder_calls);
}

TableSchema binder_stats_schema() {
  TableSchema t("binder_stats",
                "a thread and a binder call that it waited for; main and render threads come first, by cost");
  t.add("utid", as::thread, "the caller");
  t.look_up_thread_and_process();
  t.add("name", as::label, "as in `binder_call`");
  t.add("server_name", as::label, "the process that was called");
  add_cost_columns(t, "calls");
  t.add("slice_id", as::slice, "the slice of the longest");
  return t;
}

Table binder_stats_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const BinderCalls calls(m);
  const Roles roles(m);
  std::vector<WaitCost> costs = binder_costs(calls, passing_calls(selector, calls));
  put_felt_costs_first(m, roles, costs);
  TableBuilder rows(binder_stats_schema().result_columns());
  for (const WaitCost& cost : costs) {
    const BinderCall& longest = calls.all()[cost.longest];
    rows.add_row(
        with_thread(m, {cost.utid}, cost.utid,
                    {cost.name, unless_empty(calls.server_name_of(longest)), role_in_words(roles, cost.utid),
                     cost.count, cost.total_dur, cost.max_dur, longest.slice}));
  }
  return finish_waits(std::move(rows), selector, calls.all().empty(), no_binder_calls);
}

TableSchema lock_wait_schema() {
  TableSchema t("lock_wait", "a wait for a lock on Android, counted once where two markers nest");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it began");
  t.add("dur", as::duration, "how long it took");
  t.add("utid", as::thread, "the thread that waited");
  t.add("lock", as::label, "`monitor` for `synchronized` code, `pthread mutex`, or one of the runtime's own");
  t.add("owner_tid", as::tid, "the thread that held it");
  t.add("owner_name", as::label, "that thread's name");
  t.add("owner_method", as::label, "the method in which the owner took it");
  t.add("blocked_method", as::label, "the method that waited");
  t.add("waiters", as::count, "the threads that were waiting already");
  t.add("slice_id", as::slice, "its outer marker");
  t.look_up_thread_and_process();
  t.add("owner_file", as::label, "the source file of `owner_method`");
  t.add("owner_line", as::count, "the line in that");
  t.add("blocked_file", as::label, "the source file of `blocked_method`");
  t.add("blocked_line", as::count, "the line in that");
  return t;
}

Table lock_waits_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const std::vector<LockWait> waits = find_lock_waits(m);
  TableBuilder rows(lock_wait_schema().result_columns());
  for (const RowId id : passing_lock_waits(selector, waits)) {
    const LockWait& wait = waits[id];
    const ContentionMarker& marker = wait.marker;
    rows.add_row(with_thread(
        m,
        {id, m.slices.ts[wait.slice], dur_of_slice(m, wait.slice), wait.utid, marker.lock, owner_tid_of(wait),
         unless_empty(owner_name_of(m, wait)), unless_empty(marker.owner.method),
         unless_empty(marker.blocked.method), marker.waiters, wait.slice},
        wait.utid,
        {unless_empty(marker.owner.file), marker.owner.line, unless_empty(marker.blocked.file),
         marker.blocked.line}));
  }
  return finish_waits(std::move(rows), selector, waits.empty(), no_lock_waits);
}

TableSchema lock_stats_schema() {
  TableSchema t(
      "lock_stats",
      "a thread and a place where it waited for a lock; main and render threads come first, by cost");
  t.add("utid", as::thread, "the thread that waited");
  t.look_up_thread_and_process();
  t.add("name", as::label, "the base name of the marker, which gives the place or the lock");
  add_cost_columns(t, "waits");
  t.add("owner_name", as::label, "the thread that held the lock in the longest wait");
  t.add("owner_method", as::label, "the method in which it took it");
  t.add("slice_id", as::slice, "the marker of the longest");
  return t;
}

Table lock_stats_table(const Model& m, const Filter& filter) {
  Selector selector(m, filter);
  const std::vector<LockWait> waits = find_lock_waits(m);
  const Roles roles(m);
  std::vector<WaitCost> costs = lock_costs(m, waits, passing_lock_waits(selector, waits));
  put_felt_costs_first(m, roles, costs);
  TableBuilder rows(lock_stats_schema().result_columns());
  for (const WaitCost& cost : costs) {
    const LockWait& longest = waits[cost.longest];
    rows.add_row(with_thread(
        m, {cost.utid}, cost.utid,
        {cost.name, role_in_words(roles, cost.utid), cost.count, cost.total_dur, cost.max_dur,
         unless_empty(owner_name_of(m, longest)), unless_empty(longest.marker.owner.method), longest.slice}));
  }
  return finish_waits(std::move(rows), selector, waits.empty(), no_lock_waits);
}

}  // namespace zonetrace::trace
