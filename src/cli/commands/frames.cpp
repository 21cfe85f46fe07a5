#include <algorithm>

#include "cli/input/trace_question.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/frames.hpp"
#include "trace/report/text_page.hpp"

namespace zonetrace::cli {
namespace {

/// Those that could be judged.
Table slowest_first(const Table& frames) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < frames.row_count(); ++row) {
    if (!frames.at(row, "missed").is_null()) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [&](auto row) { return frames.at(row, "least_dur").integer(); });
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

Result<Exit> run_frames(Arguments& arguments) {
  std::optional<std::string> typed;
  bool statistics = false;
  arguments.add("--budget", &typed, "What a frame may take, such as 11.1ms (default: the refresh period)",
                "TIME");
  arguments.add("--stats", &statistics, "Print each process's counts and percentiles as rows");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;

  const auto budget = typed ? text::parse_duration(*typed) : std::nullopt;
  if (typed && (budget.value_or(0) == 0 || !typed->ends_with('s')))
    return misuse("--budget '" + *typed + "' is not a time with its unit, such as 16.7ms");
  if (statistics) return output.print(checked(asked.trace.frame_stats(asked.filter, budget)));
  const Table frames = checked(asked.trace.frames(asked.filter, budget));
  if (frames.empty() || !output.wants_page() || output.wide) return output.print(frames);

  const Table judged = slowest_first(frames);
  const Table missed = report::RowsByValue(judged, "missed")[1];
  const Table listed =
      missed.empty() ? judged.head(output.limit.value_or(3)) : missed.head(output.limit.value_or(15));
  report::TextPage page(output.write_options());
  page.paragraph(verdict_on(frames, judged, missed));
  if (listed.empty()) return output.write_text(checked(page.text()), frames.notes());
  page.blank_line();
  page.table(trace::frame_statistics(frames));
  page.blank_line();
  page.paragraph(listed.row_count() == missed.row_count() ? "Missed, slowest first:"
                                                          : "The slowest; --wide lists all:");
  page.table(listing_of(listed));
  for (std::size_t row = 0; row < listed.row_count(); ++row) {
    const Value slice = listed.at(row, "slice_id");
    if (slice.is_null()) continue;
    page.blank_line();
    page.line("More: zonetrace why " + report::shell_quoted(asked.path) + " --slice " +
              std::to_string(slice.integer()));
    break;
  }
  return output.write_text(checked(page.text()), frames.notes());
}

const Registration frames_command({"frames",
                                   31,
                                   run_frames,
                                   "Frames against the refresh period, and the main cause of each",
                                   {"frames trace.html --process com.example.app",
                                    "frames game.txt --name frame --budget 8.3ms"}});

}  // namespace
}  // namespace zonetrace::cli
