#include "trace/import/function_graph/call_times.hpp"

#include <algorithm>
#include <unordered_map>

#include "trace/model/failure.hpp"

namespace zonetrace::trace::function_graph {
namespace {

/// Each CPU has an idle task of its own.
std::int64_t task_key(const Event& event) {
  return event.task.tid == 0 ? (std::int64_t{1} << 32) + event.cpu : event.task.tid;
}

Timestamp add_time(Timestamp ts, std::int64_t duration) {
  constexpr Timestamp latest = std::int64_t{1} << 62;
  if (duration > latest - ts)
    throw Failure("its durations add up to more than 146 years, which is the limit");
  return ts + duration;
}

template <class Detail>
bool is(const Event& event) {
  return std::holds_alternative<Detail>(event.detail);
}

/// The first pass, from the innermost calls out: how long is each call, and how early may it begin?
/// It leaves both on the entry's step.
class Measurer {
 public:
  void add(Step& step) {
    CpuState& cpu = cpus_[step.event.cpu];
    if (is<event::Gap>(step.event)) {
      // As the builder does, it loses track of the tasks on both sides of the gap.
      if (cpu.calls != nullptr) cpu.calls->clear();
      cpu.after_gap = true;
      return;
    }
    cpu.calls = &tasks_[task_key(step.event)];
    if (std::exchange(cpu.after_gap, false)) cpu.calls->clear();
    if (is<event::Begin>(step.event)) enter(step, *cpu.calls);
    if (is<event::End>(step.event)) leave(step, *cpu.calls);
  }

 private:
  struct Call {
    Step* entry;
    std::int64_t children_duration = 0;
    Timestamp children_end = 0;
  };

  struct CpuState {
    std::vector<Call>* calls = nullptr;
    bool after_gap = false;
  };

  /// Indentation counts once the text has shown some: a mail or a web page may have taken it out.
  bool has_open_call(const std::vector<Call>& calls, std::uint32_t least_indent) const {
    return indented_ && !calls.empty() && calls.back().entry->indent >= least_indent;
  }

  void enter(Step& entry, std::vector<Call>& calls) {
    indented_ = indented_ || (!calls.empty() && entry.indent > calls.back().entry->indent);
    while (has_open_call(calls, entry.indent)) close(entry, calls, no_time, no_duration);
    calls.push_back({&entry});
  }

  void leave(Step& exit, std::vector<Call>& calls) {
    while (has_open_call(calls, exit.indent + 1)) close(exit, calls, no_time, no_duration);
    if (calls.empty()) return;
    if (!indented_ || has_open_call(calls, exit.indent)) {
      close(exit, calls, exit.event.ts, exit.duration);
    } else {
      // Its entry is missing, and it must not end the call around it.
      exit.event.detail = std::monostate();
    }
  }

  void close(Step& at, std::vector<Call>& calls, Timestamp exit_ts, std::int64_t printed) {
    const Call call = calls.back();
    calls.pop_back();
    ++at.closes;
    Step& entry = *call.entry;
    const Timestamp ts = std::max<Timestamp>(entry.event.ts, 0);
    // With the option sleep-time off, a duration leaves out the time asleep, and cannot hold its children.
    constexpr std::int64_t tracer_overhead = 20'000;
    const bool too_short = entry.event.ts != no_time && call.children_end - ts > printed + tracer_overhead;
    if (printed == no_duration || too_short) printed = std::max({exit_ts, call.children_end, ts}) - ts;
    entry.duration = std::max(printed, call.children_duration);
    entry.event.ts = std::max(ts, call.children_end - entry.duration);
    if (calls.empty()) return;
    Call& parent = calls.back();
    parent.children_duration = add_time(parent.children_duration, entry.duration);
    parent.children_end = add_time(std::max(parent.children_end, entry.event.ts), entry.duration);
  }

  std::unordered_map<std::int64_t, std::vector<Call>> tasks_;
  std::unordered_map<CpuId, CpuState> cpus_;
  bool indented_ = false;
};

}  // namespace

std::vector<Event> place_calls(std::deque<Step> steps, std::uint16_t exit_kind) {
  for (Measurer measurer; Step & step : steps) measurer.add(step);

  struct TaskClock {
    Timestamp now = 0;
    /// When each of the open calls will end, for those that do.
    std::vector<Timestamp> ends;
  };
  std::unordered_map<std::int64_t, TaskClock> tasks;
  std::unordered_map<CpuId, Timestamp> cpu_times;
  std::vector<Event> placed;
  placed.reserve(steps.size());
  for (; !steps.empty(); steps.pop_front()) {
    const Step& step = steps.front();
    Event event = step.event;
    if (is<event::Gap>(event)) {
      event.ts = cpu_times[event.cpu];
      placed.push_back(event);
      continue;
    }
    TaskClock& task = tasks[task_key(event)];
    const bool is_own_exit = is<event::End>(event) && step.closes > 0;
    for (std::uint32_t left = step.closes; left > 0; --left) {
      task.now = std::max(task.now, task.ends.back());
      task.ends.pop_back();
      if (is_own_exit && left == 1) break;
      Event exit = event;
      exit.ts = task.now;
      exit.kind = exit_kind;
      exit.payload = {0, 0};
      exit.detail = event::End{};
      placed.push_back(exit);
    }
    if (is<event::Begin>(event) || (is<event::End>(event) && !is_own_exit))
      task.now = std::max(task.now, event.ts);
    if (is<event::Begin>(event) || is<event::End>(event) || event.ts == no_time) event.ts = task.now;
    if (is<event::Begin>(event) && step.duration != no_duration)
      task.ends.push_back(add_time(task.now, step.duration));
    cpu_times[event.cpu] = std::max(cpu_times[event.cpu], event.ts);
    placed.push_back(event);
  }
  return placed;
}

}  // namespace zonetrace::trace::function_graph
