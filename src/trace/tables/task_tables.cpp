#include <algorithm>

#include "trace/tables/tables.hpp"

// Threads and processes, and what the kernel did with them.
namespace zonetrace::trace {
namespace {

constexpr std::string_view no_switches = "this trace has no sched_switch events; record with 'atrace sched'";

bool lacks_a_whole_cpu(const Model& m) {
  const auto later = std::ranges::upper_bound(m.gaps, m.first_ts(), {}, &Gap::from);
  return std::any_of(m.gaps.begin(), later, [&](const Gap& gap) { return gap.to >= m.last_ts(); });
}

/// Without a single switch, or without those of a CPU that it may have run on, a CPU time is unknown, not 0.
Cell cpu_time(const Model& model, std::int64_t sum, Utid utid) {
  const bool known = utid != none ? !model.threads[utid].partly_traced : model.fact("scope") != "command";
  return known && !model.sched.ts.empty() && (sum > 0 || !lacks_a_whole_cpu(model)) ? Cell(sum) : Cell();
}

TableSchema process_table() {
  TableSchema t("process", "a process", [](const Model& m) { return m.processes.size(); });
  const auto of = [](auto member) { return stored(&Model::processes, member); };
  t.add("upid", as::key.with(&Meaning::refers_to, "process").named("process"),
        "its id here, which is never reused");
  t.add("pid", as::pid, "the kernel's id", of(&Process::pid));
  t.add("name", as::label.or_null(), "its fullest known name", of(&Process::name));
  t.add("first_ts", as::time.in_role(Role::first_seen).or_null(), "when it was first seen",
        of(&Process::first_ts));
  t.add("last_ts", as::time.in_role(Role::last_seen).or_null(), "when it was last seen",
        of(&Process::last_ts));
  t.add("cpu_dur", as::duration, "the CPU time of its threads",
        shown_as(of(&Process::cpu_dur), [](const Model& m, std::size_t row) {
          return cpu_time(m, m.processes[row].cpu_dur, m.processes[row].main_thread);
        }));
  t.add_hidden("main_thread", as::row_of("thread").or_null(), of(&Process::main_thread));
  t.when_empty = "this trace does not say which process a thread is in; 'threads' lists its threads";
  return t;
}

TableSchema thread_table() {
  TableSchema t("thread", "a thread", [](const Model& m) { return m.threads.size(); });
  const auto of = [](auto member) { return stored(&Model::threads, member); };
  t.add("utid", as::key.with(&Meaning::refers_to, "thread").named("thread"),
        "its id here, which is never reused");
  t.add("tid", as::tid, "the kernel's id", of(&Thread::tid));
  t.add("name", as::label.or_null(), "its last name", of(&Thread::name));
  t.add("upid", as::row_of("process").or_null(), "its process", of(&Thread::upid));
  t.look_up_process();
  t.add("first_ts", as::time.in_role(Role::first_seen).or_null(), "when it was first seen",
        of(&Thread::first_ts));
  t.add("last_ts", as::time.in_role(Role::last_seen).or_null(), "when it was last seen",
        of(&Thread::last_ts));
  t.add("cpu_dur", as::duration, "the sum of its finished rows of `sched`",
        shown_as(of(&Thread::cpu_dur), [](const Model& m, std::size_t row) {
          return cpu_time(m, m.threads[row].cpu_dur, static_cast<Utid>(row));
        }));
  t.add_hidden("created", as::flag, of(&Thread::created));
  t.add_hidden("glimpsed", as::flag, of(&Thread::partly_traced));
  t.add_hidden("idle", as::flag, of(&Thread::idle));
  t.add_hidden("restated", as::flag, of(&Thread::state_carried_over));
  t.add_hidden("lost_cpu", as::cpu.in_role(Role::plain).or_null(), of(&Thread::lost_cpu));
  return t;
}

TableSchema event_table() {
  static constexpr std::string_view contexts[] = {"", "task", "interrupt", "softirq"};
  TableSchema t("event", "a kernel event of any kind", [](const Model& m) { return m.events.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::events, column); };
  t.add("id", as::key, "its number, which `arg()` takes");
  t.add("ts", as::start, "when it was logged", of(&EventColumns::ts));
  t.add("cpu", as::seen_cpu, "where it was logged", of(&EventColumns::cpu));
  t.add("utid", as::thread.or_null(), "the thread that was running", of(&EventColumns::utid));
  t.add("name", as::label.with(&Meaning::refers_to, event_name_pool).named("event name"),
        "its kind, such as `sched_switch`", of(&EventColumns::kind));
  t.add("args", as::text, "its fields, as the kernel prints them",
        {.cell =
             [](const Model& m, std::size_t row, std::string& scratch) {
               const auto payload = m.payloads->read(m.events.payload[row], scratch);
               return payload ? Cell(*payload) : Cell();
             },
         .put =
             [](Model& m, std::size_t, const Cell& text) {
               m.events.payload.push_back(m.hold_payload(std::get<std::string_view>(text)));
             }});
  t.look_up_thread_and_process();
  t.add_hidden("target", as::thread.or_null(), of(&EventColumns::target));
  t.add_hidden("context", as::one_of(contexts), of(&EventColumns::context));
  return t;
}

TableSchema sched_table() {
  TableSchema t("sched", "a thread's time on a CPU, from one `sched_switch` to the next",
                [](const Model& m) { return m.sched.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::sched, column); };
  t.add("ts", as::start, "when it got the CPU", of(&SchedColumns::ts));
  t.add("dur", as::length, "how long it kept it", of(&SchedColumns::dur));
  t.add("cpu", as::seen_cpu, "the CPU", of(&SchedColumns::cpu));
  t.add("utid", as::thread.named("thread"), "the thread", of(&SchedColumns::utid));
  t.add("end_state", as::one_of(state_names), "the state in which it left", of(&SchedColumns::end_state));
  t.add("priority", as::integer, "the kernel's; lower is more urgent, and 120 is normal",
        of(&SchedColumns::priority));
  t.look_up_thread_and_process();
  t.when_empty = no_switches;
  return t;
}

/// One of the things that share StateColumns::detail or detail_kind. `absent` is its value in other states.
template <class T, class Shared>
Source state_detail(T (StateColumns::*get)(std::size_t) const, ColumnArray<Shared> StateColumns::*column,
                    T absent) {
  return stored([get](const Model& m, std::size_t row) { return (m.states.*get)(row); },
                [=](Model& m, std::size_t row, std::int64_t number) {
                  ColumnArray<Shared>& shared = m.states.*column;
                  if (shared.size() == row) shared.push_back(static_cast<Shared>(absent));
                  if (number != number_of(absent)) shared[row] = static_cast<Shared>(number);
                });
}

TableSchema thread_state_table() {
  using States = StateColumns;
  static constexpr std::string_view io_waits[] = {"", "no", "yes"};
  TableSchema t("thread_state", "a stretch that a thread spent in one state",
                [](const Model& m) { return m.states.ts.size(); });
  const auto of = [](auto column) { return stored(&Model::states, column); };
  t.add("ts", as::start, "when it began", of(&States::ts));
  t.add("dur", as::length, "how long it lasted", of(&States::dur));
  t.add("utid", as::thread.named("thread"), "the thread", of(&States::utid));
  t.add("state", as::one_of(state_names).named("state"), "the state", of(&States::state));
  t.add("cpu", as::seen_cpu.or_null(), "where it was running",
        state_detail(&States::cpu, &States::detail, none));
  t.add("waker_utid", as::row_of("thread").or_null(),
        "on the `R` row that a wake-up opens, the thread that woke it",
        state_detail(&States::waker, &States::detail, none));
  t.add("waker_kind", as::one_of(waker_kind_names), "what woke it; `unsure` in a trace without flags",
        state_detail(&States::waker_kind, &States::detail_kind, WakerKind::absent));
  t.add(
      "io_wait", as::flag.or_null(), "whether it was blocked on I/O",
      computed([](const Model& m, std::size_t row) { return static_cast<int>(m.states.io_wait(row)) - 1; }));
  t.add("blocked_function", as::label.or_null(), "where in the kernel it was blocked",
        state_detail(&States::blocked_function, &States::detail, none));
  t.look_up_thread_and_process();
  t.look_up_thread("waker_utid", "waker_tid", "waker_name", "the kernel's id of the waker");
  t.add_hidden("io", as::one_of(io_waits),
               state_detail(&States::io_wait, &States::detail_kind, IoWait::unknown));
  t.when_empty = no_switches;
  return t;
}

}  // namespace

void declare_task_tables(std::vector<TableSchema>& tables) {
  for (const auto declare : {process_table, thread_table, event_table, sched_table, thread_state_table})
    tables.push_back(declare());
}

}  // namespace zonetrace::trace
