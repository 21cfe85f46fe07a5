#include "cli/input/trace_question.hpp"

// The commands that print the rows of one table.
namespace zonetrace::cli {
namespace {

auto rows_of(const char* table, const std::vector<std::string>& for_people) {
  return [=](Arguments& arguments) {
    const TraceQuestion asked(arguments);
    return asked.output.print(checked(asked.trace.table(table, asked.filter)), for_people);
  };
}

const Registration processes_command({"processes",
                                      11,
                                      rows_of("process", {"pid", "name", "first_ts", "last_ts", "cpu_dur"}),
                                      "Each process, with its CPU time",
                                      {R"(processes trace.html --name "com.example.*")"}});

const Registration threads_command({"threads",
                                    12,
                                    rows_of("thread", {"tid", "name", "pid", "process_name", "first_ts",
                                                       "last_ts", "cpu_dur"}),
                                    "Each thread, with its process and CPU time",
                                    {"threads trace.html --process surfaceflinger"}});

const Registration events_command({"events",
                                   13,
                                   rows_of("event", {"ts", "cpu", "tid", "thread_name", "name", "args"}),
                                   "Kernel events; for a thread, also those that woke it or switched to it",
                                   {R"(events trace.txt --thread "Audio*")",
                                    "events trace.txt --process 1858 --columns ts,name --format csv"}});

const Registration sched_command({"sched",
                                  14,
                                  rows_of("sched", {"ts", "dur", "cpu", "tid", "thread_name", "process_name",
                                                    "end_state", "priority"}),
                                  "Each sched slice: a thread on a CPU",
                                  {"sched trace.html --cpu 4-7 --from +2s --to +2.1s"}});

const Registration states_command(
    {"states",
     15,
     rows_of("thread_state", {"ts", "dur", "tid", "thread_name", "state", "cpu", "waker_name", "waker_kind",
                              "io_wait", "blocked_function"}),
     "When each thread ran, waited and slept, who woke it and what blocked it",
     {"states trace.html --thread RenderThread", "states trace.html --process com.example.app --name D"}});

const Registration slices_command({"slices",
                                   16,
                                   rows_of("slice", {"id", "ts", "dur", "kind", "tid", "thread_name", "depth",
                                                     "name"}),
                                   "Marked sections, interrupts and binder calls",
                                   {R"(slices trace.html --name "Choreographer*")"}});

const Registration counters_command({"counters",
                                     17,
                                     rows_of("counter",
                                             {"ts", "name", "value", "cpu", "pid", "process_name"}),
                                     "Samples of counters, CPU frequency and idle state",
                                     {"counters trace.html --name cpufreq --cpu 4 --from +2s --to +3s"}});

}  // namespace
}  // namespace zonetrace::cli
