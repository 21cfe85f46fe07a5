#pragma once

#include <optional>
#include <string_view>

#include "trace/import/builder/event.hpp"

// The lines of the kernel's trace_functions_graph.c, whose functions are named below. Any column may be off:
// [TIME |] [RELATIVE TIME |] [CPU)] [TASK-TID |] [FLAGS |] [DURATION |] BODY
namespace zonetrace::trace::function_graph {

inline constexpr std::int64_t no_duration = -1;

struct NamedTask {
  std::int32_t tid = no_id;
  /// Empty where the kernel did not know it.
  std::string_view name;
};

struct Line {
  enum class Kind : std::uint8_t {
    /// `name() {`
    entry,
    /// `name();`
    leaf,
    /// `}`
    exit,
    /// `/* text */`, which is how other events appear (print_graph_comment).
    comment,
    /// `sh-10 => kworker-21`: the lines of this CPU that follow are of another task (verif_pid).
    task_change,
    /// The arrows around an interrupt (print_graph_irq), and `(Overruns: 0)` (print_graph_return).
    ornament,
  };

  Kind kind = Kind::ornament;
  Timestamp ts = no_time;
  std::uint32_t cpu = none;
  NamedTask task;
  NamedTask next_task;
  Context context = Context::unknown;
  std::int64_t duration = no_duration;
  /// The blanks before the body, which grow with the depth of the call.
  std::size_t indent = 0;
  /// Of a call, without its module.
  std::string_view function;
  /// A comment's text, or a call's arguments.
  std::string_view text;
  /// With the option funcgraph-retval.
  std::string_view result;
  /// The calls of this task so far that were too deep to trace.
  std::int64_t overruns = 0;
};

/// `line` has no blanks at its end.
std::optional<Line> read_line(std::string_view line);

}  // namespace zonetrace::trace::function_graph
