#include <algorithm>

#include "cli/input/trace_command.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/report/text_page.hpp"

namespace zonetrace::cli {
namespace {

/// Those that could be judged.
Table slowest_first(const Table& frames) {
  std::vector<std::pair<std::int64_t, std::uint32_t>> order;
  for (std::uint32_t row = 0; row < frames.row_count(); ++row) {
    if (!frames.at(row, "missed").is_null()) order.emplace_back(-frames.at(row, "least_dur").integer(), row);
  }
  std::sort(order.begin(), order.end());
  std::vector<std::uint32_t> rows;
  rows.reserve(order.size());
  for (const auto& entry : order) rows.push_back(entry.second);
  return frames.with_rows(std::move(rows));
}

std::string verdict_on(const Table& frames, const Table& judged, const Table& missed) {
  const auto count = [](const Table& table) { return static_cast<std::int64_t>(table.row_count()); };
  if (judged.empty())
    return "The trace holds only a part of its " + text::format_count(count(frames), "frame") +
           ", so it cannot tell if any missed the budget.";
  std::string text = (missed.empty() ? "None" : text::format_count(count(missed))) + " of " +
                     text::format_count(count(judged), "frame") + " missed the budget.";
  if (const std::int64_t rest = count(frames) - count(judged); rest > 0)
    text += " The trace holds too little of " + text::format_count(rest) + " more to tell.";
  return text;
}

/// A frame with no known end shows its time so far.
Table listing_of(const Table& frames) {
  TableBuilder table({{"ts", Unit::timestamp},
                      {"dur", Unit::duration},
                      {"budget", Unit::duration},
                      {"pid"},
                      {"cause"},
                      {"detail"}});
  for (std::size_t row = 0; row < frames.row_count(); ++row) {
    const Value detail = frames.at(row, "detail");
    table.add_row({frames.at(row, "ts"), frames.at(row, "least_dur"), frames.at(row, "budget"),
                   frames.at(row, "pid"), frames.at(row, "cause"),
                   !frames.at(row, "dur").is_null() ? detail
                                                    : Value("at least: its end is not in the trace" +
                                                            (detail.is_null() ? "" : "; " + detail.text()))});
  }
  return std::move(table).finish();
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
    if (statistics_) return print(trace.frame_stats(filter, budget));
    const auto frames = trace.frames(filter, budget);
    if (!frames || frames->empty() || !wants_page() || output().wide) return print(frames);

    const Table judged = slowest_first(*frames);
    const Table missed = report::RowsByValue(judged, "missed")[1];
    const Table listed =
        missed.empty() ? judged.head(output().limit.value_or(3)) : missed.head(output().limit.value_or(15));
    report::TextPage page(output().write_options());
    page.paragraph(verdict_on(*frames, judged, missed));
    if (listed.empty()) return print_page(page.text(), *frames);
    page.blank_line();
    page.table(trace::frame_statistics(*frames));
    page.blank_line();
    page.paragraph(listed.row_count() == missed.row_count() ? "Missed, slowest first:"
                                                            : "The slowest; --wide lists all:");
    page.table(listing_of(listed));
    for (std::size_t row = 0; row < listed.row_count(); ++row) {
      const Value slice = listed.at(row, "slice_id");
      if (slice.is_null()) continue;
      page.blank_line();
      page.line("More: zonetrace why " + report::shell_quoted(path()) + " --slice " +
                std::to_string(slice.integer()));
      break;
    }
    return print_page(page.text(), *frames);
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
