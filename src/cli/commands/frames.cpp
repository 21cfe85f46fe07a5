#include <algorithm>
#include <map>

#include "cli/trace_command.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::cli {
namespace {

Table frame_statistics(const Table& frames) {
  struct Process {
    Value name;
    std::vector<std::int64_t> durations;
    std::int64_t missed = 0;
  };
  std::map<std::optional<std::int64_t>, Process> processes;
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    if (frames.at(row, "dur").is_null()) continue;
    const Value pid = frames.at(row, "pid");
    Process& process = processes[pid.is_null() ? std::nullopt : std::optional(pid.integer())];
    process.name = frames.at(row, "process_name");
    process.durations.push_back(frames.at(row, "dur").integer());
    process.missed += frames.at(row, "missed").integer();
  }
  TableBuilder table({{"process"},
                      {"pid"},
                      {"frames"},
                      {"missed"},
                      {"p50", Unit::duration},
                      {"p95", Unit::duration},
                      {"p99", Unit::duration},
                      {"max", Unit::duration}});
  for (auto& [pid, process] : processes) {
    std::vector<std::int64_t>& sorted = process.durations;
    std::sort(sorted.begin(), sorted.end());
    const auto rank = [&sorted](std::size_t percent) {
      return sorted[(sorted.size() * percent + 99) / 100 - 1];
    };
    table.add_row(
        {process.name, pid, sorted.size(), process.missed, rank(50), rank(95), rank(99), sorted.back()});
  }
  return std::move(table).finish();
}

Table slowest_first(const Table& frames) {
  std::vector<std::pair<std::int64_t, std::uint32_t>> order;
  for (std::uint32_t row = 0; row < frames.row_count(); ++row) {
    if (const Value dur = frames.at(row, "dur"); !dur.is_null()) order.emplace_back(-dur.integer(), row);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::uint32_t> rows;
  rows.reserve(order.size());
  for (const auto& entry : order) rows.push_back(entry.second);
  return frames.with_rows(std::move(rows));
}

class FramesCommand final : public TraceCommand {
  void declare_own(Arguments& arguments) override {
    arguments.push_back({"--budget", &budget_,
                         "What a frame may take, such as 11.1ms (default: the refresh period)", "TIME"});
  }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    const auto budget = budget_ ? text::parse_duration(*budget_) : std::nullopt;
    if (budget_ && (budget.value_or(0) == 0 || !budget_->ends_with('s'))) {
      return Error{"--budget '" + *budget_ + "' is not a time with its unit, such as 16.7ms",
                   ErrorKind::bad_argument};
    }
    const auto frames = trace.frames(filter, budget);
    if (!frames || frames->empty() || !wants_page() || output().wide) return print(frames);

    const Table finished = slowest_first(*frames);
    const Table missed = rows_with(finished, "missed", 1);
    const Table listed =
        missed.empty() ? finished.head(output().limit.value_or(3)) : missed.head(output().limit.value_or(15));
    const auto count = [](const Table& table) { return static_cast<std::int64_t>(table.row_count()); };
    Page page(output().write_options());
    page.paragraph((missed.empty() ? "None" : text::format_count(count(missed))) + " of " +
                   text::format_count(count(finished), "finished frame") + " missed the budget.");
    if (listed.empty()) return print_page(page, *frames);
    page.blank_line();
    page.table(frame_statistics(*frames));
    page.blank_line();
    page.paragraph(listed.row_count() == missed.row_count() ? "Missed, slowest first:"
                                                            : "The slowest; --wide lists all:");
    page.table(
        *listed.with_columns(std::vector<std::string>{"ts", "dur", "budget", "pid", "cause", "detail"}));
    page.blank_line();
    page.line("More: zonetrace why " + shell_quoted(path()) + " --slice " +
              std::to_string(listed.at(0, "slice_id").integer()));
    return print_page(page, *frames);
  }

  std::optional<std::string> budget_;
};

const Registration<FramesCommand> frames_command(
    {"frames",
     31,
     "Frames against the refresh period, and the main cause of each",
     {"frames trace.html --process com.example.app", "frames game.txt --name frame --budget 8.3ms"}});

}  // namespace
}  // namespace zonetrace::cli
