#include "cli/input/trace_question.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::cli {
namespace {

Result<Exit> run_logs(Arguments& arguments) {
  LogSearch search;
  arguments.add("--priority", &search.priority,
                "Only lines of this priority or a higher one: V, D, I, W, E or F", "P");
  arguments.add("--grep", &search.texts,
                "Only lines whose tag or message holds this text, in any letter case", "TEXT");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;
  const Table rows = checked(asked.trace.logs(asked.filter, search));
  if (!output.wants_page() || output.wide) return output.print(rows);
  return output.write(
      [&](const TextSink& sink) {
        return write_log(asked.trace, output.chosen_part(rows), output.write_options(), sink);
      },
      rows.notes());
}

const Registration logs_command(
    {"logs",
     18,
     run_logs,
     "Android's log, from a trace, logcat's text or a bugreport; --name is the tag",
     {"logs trace.pftrace --process com.example.app --priority W",
      "logs bugreport.zip --name ActivityManager --grep ANR",
      "logs logcat.txt --from 10:32:21 --to 10:32:22.5"}});

}  // namespace
}  // namespace zonetrace::cli
