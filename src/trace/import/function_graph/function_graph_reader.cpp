#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/per_id.hpp"
#include "trace/import/function_graph/call_times.hpp"
#include "trace/import/text/line_import.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace function_graph {
namespace {

bool recognises(std::string_view head) {
  // Calls without any column are told from C source only by the header.
  const bool has_header = find_any_case(head, "# tracer: function_graph") != npos;
  while (!head.empty()) {
    const std::string_view text = trim_back(take_until(head, '\n'));
    const auto line = read_line(text);
    const bool is_call = line && line->kind != Line::Kind::ornament && line->kind != Line::Kind::task_change;
    if (is_call && (has_header || line->cpu != none || line->ts != no_time || line->task.tid != no_id ||
                    line->duration != no_duration)) {
      return true;
    }
    if (read_line_head(text)) return false;
  }
  return false;
}

/// A comment is an event as ftrace text would show it, or what was written to trace_marker or trace_printk().
/// Gives its name and its payload.
std::pair<std::string, std::string_view> event_in(std::string_view comment) {
  const std::string_view name =
      comment.substr(0, comment.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
  std::string_view rest = comment.substr(name.size());
  if (const std::string call = system_call_event(name, rest); !call.empty()) return {call, trim_front(rest)};
  if (contains(name, "_") && skip_prefix(rest, ":")) return {std::string(name), trim_front(rest)};
  return {"print", comment};
}

class Reader {
 public:
  explicit Reader(TraceBytes& bytes) : import_(bytes) {}

  std::unique_ptr<Model> read() {
    while (const auto text = import_.next_line()) {
      if (const auto line = read_line(*text)) {
        add(*line);
      } else if (const auto loss = read_loss_notice(*text)) {
        import_.set_aside(SideLine::Kind::gap);
        steps_.push_back({{.ts = no_time, .cpu = loss->cpu, .detail = event::Gap{}}});
      } else if (!text->empty()) {
        import_.set_aside();
      }
    }
    name_first_tasks();
    const std::ptrdiff_t printed = std::ssize(steps_);
    std::vector<Event> events = place_calls(std::move(steps_), event_kind(import_.model(), exit_name));
    report(std::ssize(events) - printed);
    return import_.finish("function_graph", std::move(events));
  }

 private:
  static constexpr std::string_view entry_name = "funcgraph_entry";
  static constexpr std::string_view exit_name = "funcgraph_exit";

  /// Without a task column, only the lines that announce a change tell who runs.
  struct CpuTasks {
    Task first{no_id, none};
    Task current{no_id, none};
  };

  Task task_of(const NamedTask& task) {
    return {task.tid, task.name.empty() ? none : import_.model().strings.intern(task.name)};
  }

  void add(const Line& line) {
    overruns_ = std::max(overruns_, line.overruns);
    if (line.kind == Line::Kind::ornament) return;
    import_.note_record();
    if (line.kind == Line::Kind::task_change) {
      CpuTasks& cpu = cpus_[has_cpus_ ? line.cpu : 0];
      if (cpu.first.tid == no_id) cpu.first = task_of(line.task);
      cpu.current = task_of(line.next_task);
      return;
    }
    has_cpus_ = line.cpu != none;
    has_times_ = has_times_ || line.ts != no_time;
    has_durations_ = has_durations_ || line.duration != no_duration;
    const auto cpu = static_cast<CpuId>(has_cpus_ ? line.cpu : 0);
    Step step{{.ts = line.ts,
               .task = line.task.tid != no_id ? task_of(line.task) : cpus_[cpu].current,
               .tgid = no_id,
               .cpu = cpu,
               .context = line.context}};
    step.indent = static_cast<std::uint32_t>(line.indent);
    if (line.kind == Line::Kind::comment) return add_comment(line, step);
    if (line.kind != Line::Kind::exit) {
      import_.describe(step.event, entry_name,
                       fmt::format("--> {}{}{}", line.function, line.text.empty() ? "" : " ", line.text));
      step.event.detail = event::Begin{no_id, import_.model().strings.intern(line.function)};
      steps_.push_back(step);
      has_calls_ = true;
    }
    if (line.kind != Line::Kind::entry) {
      import_.describe(step.event, exit_name,
                       fmt::format("<-- {}{}", line.result.empty() ? "return" : "ret=", line.result));
      step.event.detail = event::End{};
      step.duration = line.duration;
      steps_.push_back(step);
    }
  }

  void add_comment(const Line& line, Step& step) {
    const auto [name, payload] = event_in(line.text);
    if (line.ts == no_time || !has_cpus_) {
      import_.describe(step.event, name, payload);
      without_cpu_ += has_cpus_ ? 0 : 1;
    } else if (!import_.decode(step.event, name, payload)) {
      import_.set_aside(SideLine::Kind::malformed);
    }
    // A marker is written within a system call, so its slice cannot nest with the calls.
    const Event::Detail& detail = step.event.detail;
    if (std::holds_alternative<event::Begin>(detail) || std::holds_alternative<event::End>(detail)) {
      step.event.detail = std::monostate();
      ++unnested_markers_;
    }
    steps_.push_back(step);
  }

  void name_first_tasks() {
    for (Step& step : steps_) {
      Event& event = step.event;
      if (event.task.tid != no_id) continue;
      Task& first = cpus_[event.cpu].first;
      if (first.tid == no_id) {
        const std::string name = has_cpus_ ? "task on CPU " + std::to_string(event.cpu) : "task";
        first = {no_id - 1 - event.cpu, import_.model().strings.intern(name)};
      }
      event.task = first;
    }
  }

  void report(std::int64_t missing_exits) {
    Model& model = import_.model();
    model.add_diagnostic(
        {"no_timestamps", has_times_ ? 0 : 1, Harm::answers_may_be_wrong,
         "the calls have no times, so each task's are laid end to end from 0",
         "Durations and nesting are right. Set the option funcgraph-abstime for real times."});
    model.add_diagnostic({"no_durations", has_calls_ && !has_durations_ ? 1 : 0, Harm::answers_may_be_wrong,
                          "the calls have no durations, so those without children count as 0",
                          "Set the option funcgraph-duration."});
    model.add_diagnostic({"missing_exits", missing_exits, Harm::answers_may_be_wrong,
                          text::format_count(missing_exits, "call") +
                              " with no closing line, each taken to end with its last child"});
    model.add_diagnostic({"events_without_cpu", without_cpu_, Harm::answers_may_be_wrong,
                          text::format_count(without_cpu_, "event") +
                              " with no CPU, kept only in the event table, under CPU 0",
                          "Set the option funcgraph-cpu."});
    model.add_diagnostic({"unnested_markers", unnested_markers_, Harm::harmless,
                          text::format_count(unnested_markers_, "marker") +
                              " of slices that cannot nest with the calls, kept only in the event table"});
    model.add_diagnostic({"untraced_calls", overruns_, Harm::harmless,
                          "at least " + text::format_count(overruns_, "call") +
                              " too deep for the tracer, whose time counts as their callers' own"});
  }

  LineImport import_;
  std::deque<Step> steps_;
  PerId<CpuTasks> cpus_;
  bool has_cpus_ = true;
  bool has_times_ = false;
  bool has_durations_ = false;
  bool has_calls_ = false;
  std::int64_t without_cpu_ = 0;
  std::int64_t unnested_markers_ = 0;
  /// The most of any task.
  std::int64_t overruns_ = 0;
};

}  // namespace
}  // namespace function_graph

const Format function_graph_format{
    function_graph::recognises, [](TraceBytes bytes) { return function_graph::Reader(bytes).read(); }, true};

}  // namespace zonetrace::trace
