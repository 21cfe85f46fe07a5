#include "trace/kernel/sched_text.hpp"

#include "trace/model/words.hpp"

namespace zonetrace::trace::kernel {
namespace {

struct Keys {
  std::string_view name;
  std::string_view tid;
  std::string_view priority;
  std::string_view state;
};

std::string_view word_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == npos) return {};
  text.remove_prefix(at + key.size());
  return take_until(text, ' ');
}

std::optional<TaskFields> if_has_id(const TaskFields& task) {
  return all_digits(task.tid) && to_integer<std::int32_t>(task.tid) ? std::optional(task) : std::nullopt;
}

// A name can hold anything, even " pid=", so the id is looked for from the right.
std::optional<TaskFields> read_keyed(std::string_view text, const Keys& keys) {
  const std::size_t id = text.rfind(keys.tid);
  if (id == npos) return std::nullopt;
  const std::string_view rest = text.substr(id);
  return if_has_id({.name = text.substr(0, id),
                    .tid = word_after(rest, keys.tid),
                    .priority = word_after(rest, keys.priority),
                    .state = word_after(rest, keys.state),
                    .target_cpu = word_after(rest, " target_cpu=")});
}

/// `NAME:PID [PRIO] STATE`, `NAME:PID [PRIO] success=1 CPU:002`, or as in Linux 2.6, `task NAME:PID [PRIO]
/// (S)`.
std::optional<TaskFields> read_short(std::string_view text) {
  for (std::size_t open = text.rfind(" ["); open != npos && open > 0; open = text.rfind(" [", open - 1)) {
    TaskFields task{.name = text.substr(0, open), .short_form = true};
    task.tid = take_after_last(task.name, ":").value_or("");
    std::string_view rest = text.substr(open + 2);
    if (!if_has_id(task) || !contains(rest, "]")) continue;
    task.priority = take_until(rest, ']');
    task.target_cpu = word_after(rest, "CPU:");
    const bool from_kernel = contains(rest, "(") || (contains(rest, "success=") && task.target_cpu.empty());
    if (from_kernel) skip_prefix(task.name, "task ");
    rest = trim(rest);
    if (!contains(rest, "=") && task.target_cpu.empty()) task.state = rest;
    if (skip_prefix(task.state, "(")) skip_suffix(task.state, ")");
    return task;
  }
  return std::nullopt;
}

/// `PID:PRIO:STATE`, and after the arrow `[CPU] PID:PRIO:STATE NAME`, from the sched_switch tracer of
/// Linux 2.6 (trace_ctxwake_print in kernel/trace/trace_output.c).
std::optional<TaskFields> read_tracer_form(std::string_view text) {
  text = trim_front(text);
  if (text.starts_with('[')) take_word(text);
  TaskFields task;
  task.tid = take_until(text, ':');
  task.priority = trim(take_until(text, ':'));
  task.state = take_word(text);
  task.name = text;
  return all_digits(task.priority) ? if_has_id(task) : std::nullopt;
}

std::optional<TaskFields> read_task(std::string_view text, const Keys& keys) {
  skip_prefix(text, "[FAILED TO PARSE] ");
  if (skip_prefix(text, keys.name)) return read_keyed(text, keys);
  const auto task = read_short(text);
  return task ? task : read_tracer_form(text);
}

}  // namespace

std::optional<TaskFields> read_outgoing(std::string_view side) {
  const auto task = read_task(side, {"prev_comm=", " prev_pid=", " prev_prio=", " prev_state="});
  return task && !task->state.empty() ? task : std::nullopt;
}

std::optional<TaskFields> read_incoming(std::string_view side) {
  const auto task = read_task(side, {"next_comm=", " next_pid=", " next_prio=", " next_state="});
  return task && to_integer<std::int16_t>(task->priority) ? task : std::nullopt;
}

std::optional<SwitchFields> read_switch(std::string_view payload) {
  // Raw fields have no arrow. A name can hold one, but not often: it has 15 bytes.
  constexpr std::pair<std::string_view, std::size_t> splits[] = {{" ==> ", 5}, {" next_comm=", 1}};
  for (const auto& [separator, skipped] : splits) {
    std::size_t at = payload.find(separator);
    for (int tries = 0; at != npos && tries < 5; ++tries, at = payload.find(separator, at + 1)) {
      const auto prev = read_outgoing(payload.substr(0, at));
      const auto next = prev ? read_incoming(payload.substr(at + skipped)) : std::nullopt;
      if (next) return SwitchFields{*prev, *next};
    }
  }
  return std::nullopt;
}

std::optional<TaskFields> read_named_task(std::string_view payload) {
  const std::size_t plus = payload.find(" + ");
  if (plus != npos && read_tracer_form(payload.substr(0, plus)))
    return read_tracer_form(payload.substr(plus + 3));
  return read_task(payload, {"comm=", " pid=", " prio=", " state="});
}

// Text does not name its kernel. Each bit is read as what it means when it stands alone on any of them.
EndState state_of_bits(std::uint64_t bits) {
  constexpr std::uint64_t no_load = 1024;
  if ((bits & 1) != 0) return {State::sleeping};
  if ((bits & 2) != 0) return {(bits & no_load) != 0 ? State::idle : State::uninterruptible};
  if ((bits & 4) != 0) return {State::stopped};
  if ((bits & 8) != 0) return {State::traced};
  if ((bits & 16) != 0) return {State::dead};
  if ((bits & 32) != 0) return {State::zombie};
  if ((bits & 64) != 0) return {State::dead, true};
  if (bits == 128) return {State::idle};
  if (bits == 512) return {State::parked};
  return {bits == 0 ? State::runnable : State::preempted};
}

EndState read_end_state(const TaskFields& outgoing) {
  const std::string_view letters = outgoing.state;
  if (const auto bits = to_integer<std::uint64_t>(letters)) return state_of_bits(*bits);
  for (const char letter : letters) {
    if (letter == 'R') return {contains(letters, "+") ? State::preempted : State::runnable};
    if (letter == 'D' && contains(letters, "N")) return {State::idle};
    if (letter == 'x') return {State::dead, outgoing.short_form};
    const auto* name = std::ranges::find(state_names, std::string_view(&letter, 1));
    if (name != std::end(state_names)) return {static_cast<State>(name - state_names)};
  }
  // An older trace-cmd spells a new kernel's bits with an old one's letters (write_state in libtraceevent's
  // plugin_sched_switch.c).
  if (letters == "W") return {outgoing.short_form ? State::idle : State::runnable};
  return {};
}

}  // namespace zonetrace::trace::kernel
