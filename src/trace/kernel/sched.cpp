#include "trace/kernel/event_text.hpp"
#include "trace/kernel/sched_text.hpp"
#include "trace/model/words.hpp"

// Scheduling, and the births, names and ends of threads.
namespace zonetrace::trace::kernel {
namespace {

// From include/uapi/linux/sched.h. A thread shares its creator's memory and signal handlers.
constexpr std::uint64_t clone_thread = 0x10000;
constexpr std::uint64_t clone_whole_thread = clone_thread | 0x900;
constexpr std::uint64_t clone_exit_signal = 0xff;

Meaning sched_switch(Names& names, std::string_view prev_comm, Tid prev, Unused, const Value& state,
                     std::string_view next_comm, Tid next, std::int64_t priority) {
  const EndState end = state.text ? read_end_state({.state = *state.text})
                                  : state_of_bits(static_cast<std::uint64_t>(state.number.value_or(0)));
  return event::Switch{{prev.id, names.of_thread(prev_comm)},
                       {next.id, names.of_thread(next_comm)},
                       static_cast<std::int16_t>(priority),
                       end.state,
                       end.may_be_parked};
}

template <bool at_waker>
Meaning sched_wake(Names& names, std::string_view comm, Tid tid) {
  return event::Wake{{tid.id, names.of_thread(comm)}, at_waker};
}

template <class ExitOrFree>
Meaning thread_end(Names& names, std::string_view comm, Tid tid) {
  return ExitOrFree{{tid.id, names.of_thread(comm)}};
}

Meaning blocked_reason(Names& names, std::int32_t tid, int io_wait, const std::optional<Symbol>& caller) {
  std::string_view symbol = caller ? std::string_view(caller->name) : "";
  // A bare address names nothing.
  const std::string_view function = symbol.starts_with("0x") ? "" : take_until(symbol, '+');
  return event::BlockedReason{tid, function.empty() ? none : names(function), io_wait != 0};
}

Meaning task_newtask(Names& names, Tid tid, std::string_view comm, std::optional<std::uint64_t> flags) {
  using Kind = event::NewTask::Kind;
  const bool is_thread =
      flags && (*flags == clone_thread || (*flags & clone_whole_thread) == clone_whole_thread);
  return event::NewTask{{tid.id, names(comm)},
                        !flags      ? Kind::either
                        : is_thread ? Kind::thread
                                    : Kind::process};
}

Meaning process_fork(Names& names, Unused, Unused, std::string_view child_comm, Tid child) {
  return event::NewTask{{child.id, names(child_comm)}, event::NewTask::Kind::either};
}

// Some kernels leave the pid out: a thread nearly always renames itself.
Meaning task_rename(Names& names, std::optional<Tid> tid, Unused, std::string_view new_comm) {
  return event::Rename{{tid.value_or(Tid()).id, names(new_comm)}};
}

Value value_of_word(std::string_view word) {
  return word.empty() ? Value() : Value{to_integer<std::int64_t>(word), word};
}

void read_any_switch(const EventType& type, std::string_view payload, Values& values) {
  values.assign(type.fields.size(), {});
  if (const auto change = read_switch(payload)) {
    const auto& [prev, next] = *change;
    values = {{.text = prev.name},         value_of_word(prev.tid), value_of_word(prev.priority),
              {.text = prev.state},        {.text = next.name},     value_of_word(next.tid),
              value_of_word(next.priority)};
  }
}

/// For events whose first fields are `comm`, `pid` and `prio`.
void read_any_task(const EventType& type, std::string_view payload, Values& values) {
  values.assign(type.fields.size(), {});
  if (!type.wakes()) skip_prefix(payload, "task ");
  const auto task = read_named_task(payload);
  if (!task) return;
  values[0].text = task->name;
  values[1] = value_of_word(task->tid);
  values[2] = value_of_word(task->priority);
  if (type.wakes()) values.back() = value_of_word(task->target_cpu);
}

/// Linux 2.6 wrote `parent NAME:PID  child NAME:PID`.
void read_any_fork(const EventType& type, std::string_view payload, Values& values) {
  read_declared_text(type, payload, values);
  if (auto child = take_after_last(payload, "  child "); child && !values.back().number) {
    values.back() = value_of_word(take_after_last(*child, ":").value_or(""));
    values[type.find("child_comm")].text = child;
  }
}

/// The kernel prints the flags in hex and Perfetto's converter in decimal, both bare. A thread has no exit
/// signal and a process nearly always SIGCHLD, which the wrong base does not give by chance.
void read_any_newtask(const EventType& type, std::string_view payload, Values& values) {
  constexpr std::uint64_t sigchld = 17;
  read_declared_text(type, payload, values);
  std::string_view rest = take_after_last(payload, " clone_flags=").value_or("");
  const std::string_view digits = take_word(rest);
  const auto decimal = to_integer<std::uint32_t>(digits);
  if (decimal && ((*decimal & (clone_whole_thread | clone_exit_signal)) == clone_whole_thread ||
                  ((*decimal & (clone_thread | clone_exit_signal)) == sigchld && !digits.ends_with("11"))))
    values[type.find("clone_flags")] = {*decimal};
}

constexpr Declaration scheduling(Declaration event, Role role,
                                 decltype(Declaration::read_text) read_text = nullptr) {
  event.role = role;
  event.read_text = read_text;
  return event;
}

}  // namespace

std::span<const Declaration> sched_events() {
  constexpr std::string_view wake =
      "comm={1:str} pid={2:int} prio={3:int} success={4:int?} target_cpu={5:cpu}";
  static constexpr Declaration events[] = {
      scheduling({4, "sched/sched_switch",
                  "prev_comm={1:str} prev_pid={2:int} prev_prio={3:int} prev_state={4:task_state} ==> "
                  "next_comm={5:str} next_pid={6:int} next_prio={7:int}",
                  means<sched_switch>},
                 Role::sched_switch, read_any_switch),
      scheduling({20, "sched/sched_waking", wake, means<sched_wake<true>>}, Role::waking, read_any_task),
      scheduling({17, "sched/sched_wakeup", wake, means<sched_wake<false>>}, Role::wakeup, read_any_task),
      scheduling({114, "sched/sched_wakeup_new", wake, means<sched_wake<false>>}, Role::wakeup,
                 read_any_task),
      scheduling({18, "sched/sched_blocked_reason", "pid={1:int} iowait={io_wait=3:uint} caller={2:symbol}",
                  means<blocked_reason>},
                 Role::task),
      scheduling({235, "task/task_newtask",
                  "pid={1:int} comm={2:str} clone_flags={3:hex} oom_score_adj={4:int}", means<task_newtask>},
                 Role::task, read_any_newtask),
      scheduling({236, "task/task_rename",
                  "pid={1:int?} oldcomm={2:str} newcomm={3:str} oom_score_adj={4:int}", means<task_rename>},
                 Role::task),
      scheduling({239, "sched/sched_process_fork",
                  "comm={parent_comm=1:str} pid={parent_pid=2:int} child_comm={3:str} child_pid={4:int}",
                  means<process_fork>},
                 Role::task, read_any_fork),
      scheduling({238, "sched/sched_process_exit", "comm={1:str} pid={2:int} prio={4:int} tgid={3:int?}",
                  means<thread_end<event::Exit>>},
                 Role::task, read_any_task),
      scheduling({240, "sched/sched_process_free", "comm={1:str} pid={2:int} prio={3:int}",
                  means<thread_end<event::Free>>},
                 Role::task, read_any_task),
  };
  return events;
}

}  // namespace zonetrace::trace::kernel
