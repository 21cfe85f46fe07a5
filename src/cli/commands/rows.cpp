#include "cli/input/trace_command.hpp"

// The commands that print the rows of one table.
namespace zonetrace::cli {
namespace {

class RowsCommand final : public TraceCommand {
 public:
  RowsCommand(std::string table, std::vector<std::string> columns_for_people)
      : table_(std::move(table)), columns_for_people_(std::move(columns_for_people)) {}

 private:
  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    return print(trace.table(table_, filter), columns_for_people_);
  }

  const std::string table_;
  const std::vector<std::string> columns_for_people_;
};

using Columns = std::vector<std::string>;

const Registration<RowsCommand> row_commands[] = {
    Registration<RowsCommand>({"processes",
                               11,
                               "Each process, with its CPU time",
                               {R"(processes trace.html --name "com.example.*")"}},
                              "process", Columns{"pid", "name", "first_ts", "last_ts", "cpu_dur"}),
    Registration<RowsCommand>(
        {"threads",
         12,
         "Each thread, with its process and CPU time",
         {"threads trace.html --process surfaceflinger"}},
        "thread", Columns{"tid", "name", "pid", "process_name", "first_ts", "last_ts", "cpu_dur"}),
    Registration<RowsCommand>({"events",
                               13,
                               "Kernel events; for a thread, also those that woke it or switched to it",
                               {R"(events trace.txt --thread "Audio*")",
                                "events trace.txt --process 1858 --columns ts,name --format csv"}},
                              "event", Columns{"ts", "cpu", "tid", "thread_name", "name", "args"}),
    Registration<RowsCommand>(
        {"sched",
         14,
         "Each sched slice: a thread on a CPU",
         {"sched trace.html --cpu 4-7 --from +2s --to +2.1s"}},
        "sched", Columns{"ts", "dur", "cpu", "tid", "thread_name", "process_name", "end_state", "priority"}),
    Registration<RowsCommand>(
        {"states",
         15,
         "When each thread ran, waited and slept, who woke it and what blocked it",
         {"states trace.html --thread RenderThread", "states trace.html --process com.example.app --name D"}},
        "thread_state",
        Columns{"ts", "dur", "tid", "thread_name", "state", "cpu", "waker_name", "waker_kind", "io_wait",
                "blocked_function"}),
    Registration<RowsCommand>({"slices",
                               16,
                               "Marked sections, interrupts and binder calls",
                               {R"(slices trace.html --name "Choreographer*")"}},
                              "slice",
                              Columns{"id", "ts", "dur", "kind", "tid", "thread_name", "depth", "name"}),
    Registration<RowsCommand>({"counters",
                               17,
                               "Samples of counters, CPU frequency and idle state",
                               {"counters trace.html --name cpufreq --cpu 4 --from +2s --to +3s"}},
                              "counter", Columns{"ts", "name", "value", "cpu", "pid", "process_name"}),
};

}  // namespace
}  // namespace zonetrace::cli
