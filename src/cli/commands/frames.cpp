#include "cli/input/trace_question.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/report/frames_page.hpp"

namespace zonetrace::cli {
namespace {

Result<Exit> run_frames(Arguments& arguments) {
  std::optional<std::string> typed;
  bool statistics = false;
  bool surfaces = false;
  bool input = false;
  arguments.add("--budget", &typed, "What a frame may take, such as 11.1ms (default: the refresh period)",
                "TIME");
  arguments.add("--stats", &statistics, "Print each process's counts and percentiles as rows");
  arguments.add("--surfaces", &surfaces, "Print each surface's frame rate, pacing and drops as rows");
  arguments.add("--input", &input, "Print each touch or key, and its time to the screen, as rows");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;

  const auto budget = typed ? text::parse_duration(*typed) : std::nullopt;
  if (typed && (budget.value_or(0) == 0 || !typed->ends_with('s')))
    return misuse("--budget '" + *typed + "' is not a time with its unit, such as 16.7ms");
  if (static_cast<int>(statistics) + static_cast<int>(surfaces) + static_cast<int>(input) > 1)
    return misuse("give only one of --stats, --surfaces and --input");
  if (budget && (surfaces || input)) return misuse("--budget goes with neither --surfaces nor --input");
  if (statistics) return output.print(checked(asked.trace.frame_stats(asked.filter, budget)));
  if (surfaces) return output.print(checked(asked.trace.surfaces(asked.filter)));
  if (input) {
    return output.print(checked(asked.trace.input_events(asked.filter)),
                        {"id", "ts", "dur", "pid", "dispatch_dur", "handle_dur", "frame_dur",
                         "compositor_dur", "backlog", "window"});
  }
  if (output.wants_page() && !output.wide) {
    const report::FramesPage page = checked(report::frames_page(
        asked.trace, asked.filter, {asked.path, output.write_options(), budget, output.limit}));
    if (!page.text.empty()) return output.write_text(page.text, page.notes);
  }
  return output.print(checked(asked.trace.frames(asked.filter, budget)));
}

const Registration frames_command({"frames",
                                   31,
                                   run_frames,
                                   "The frames that the user saw drop, why, and what to do",
                                   {"frames trace.html --process com.example.app",
                                    "frames game.pftrace --surfaces",
                                    "frames game.txt --name tick --budget 8.3ms"}});

}  // namespace
}  // namespace zonetrace::cli
