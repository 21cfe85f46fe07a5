#include <algorithm>

#include "cli/trace_command.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/frames.hpp"

namespace zonetrace::cli {
namespace {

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
    arguments.push_back({"--stats", &statistics_, "Print each process's counts and percentiles as rows"});
  }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    const auto budget = budget_ ? text::parse_duration(*budget_) : std::nullopt;
    if (budget_ && (budget.value_or(0) == 0 || !budget_->ends_with('s'))) {
      return Error{"--budget '" + *budget_ + "' is not a time with its unit, such as 16.7ms",
                   ErrorKind::bad_argument};
    }
    const auto frames = trace.frames(filter, budget);
    if (frames && statistics_) return print(trace::frame_statistics(*frames));
    if (!frames || frames->empty() || !wants_page() || output().wide) return print(frames);

    const Table finished = slowest_first(*frames);
    const Table missed = RowsByValue(finished, "missed")[1];
    const Table listed =
        missed.empty() ? finished.head(output().limit.value_or(3)) : missed.head(output().limit.value_or(15));
    const auto count = [](const Table& table) { return static_cast<std::int64_t>(table.row_count()); };
    Page page(output().write_options());
    page.paragraph((missed.empty() ? "None" : text::format_count(count(missed))) + " of " +
                   text::format_count(count(finished), "finished frame") + " missed the budget.");
    if (listed.empty()) return print_page(page, *frames);
    page.blank_line();
    page.table(trace::frame_statistics(*frames));
    page.blank_line();
    page.paragraph(listed.row_count() == missed.row_count() ? "Missed, slowest first:"
                                                            : "The slowest; --wide lists all:");
    page.table(
        *listed.with_columns(std::vector<std::string>{"ts", "dur", "budget", "pid", "cause", "detail"}));
    for (std::size_t row = 0; row < listed.row_count(); ++row) {
      const Value slice = listed.at(row, "slice_id");
      if (slice.is_null()) continue;
      page.blank_line();
      page.line("More: zonetrace why " + shell_quoted(path()) + " --slice " +
                std::to_string(slice.integer()));
      break;
    }
    return print_page(page, *frames);
  }

  std::optional<std::string> budget_;
  bool statistics_ = false;
};

const Registration<FramesCommand> frames_command(
    {"frames",
     31,
     "Frames against the refresh period, and the main cause of each",
     {"frames trace.html --process com.example.app", "frames game.txt --name frame --budget 8.3ms"}});

}  // namespace
}  // namespace zonetrace::cli
