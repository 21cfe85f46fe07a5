#include <fmt/core.h>

#include <set>

#include "cli/input/trace_question.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/report/text_page.hpp"

namespace zonetrace::cli {
namespace {

std::string describe_start(const Table& startups, std::size_t row) {
  const Value type = startups.at(row, "type");
  const Value dur = startups.at(row, "dur");
  const Value full_dur = startups.at(row, "full_dur");
  return fmt::format(
      "{}: a {}start at {} {}{}.", startups.at(row, "package").text(),
      type.is_null() ? "" : type.text() + " ", text::format_timestamp(startups.at(row, "ts").integer()),
      dur.is_null() ? "whose length the trace does not show"
                    : "that took " + text::format_duration(dur.integer()) + " to its first picture",
      full_dur.is_null()
          ? ""
          : ", and " + text::format_duration(full_dur.integer()) + " until it was fully drawn");
}

/// The costs that are worth a person's time, each with its advice.
void add_costs(report::TextPage& page, const Table& costs) {
  constexpr std::size_t most_shown = 5;
  constexpr std::size_t margin = 9;
  const auto dur_of = [&](std::size_t row) {
    return costs.at(row, "dur").is_null() ? 0 : costs.at(row, "dur").integer();
  };
  std::set<std::string> advised;
  const auto add = [&](std::size_t row, std::string_view label) {
    page.paragraph(costs.at(row, "what").text() + ": " + costs.at(row, "detail").text() + ".", margin, label);
    if (const std::string advice = costs.at(row, "advice").text(); advised.insert(advice).second)
      page.paragraph(advice, margin);
  };
  std::size_t parts = 0;
  std::int64_t whole = 0;
  for (; parts < costs.row_count() && costs.at(parts, "is_part") == Value(1); ++parts) whole += dur_of(parts);

  std::size_t row = 0;
  std::int64_t rest = whole;
  for (; row < std::min(parts, most_shown) && (row == 0 || dur_of(row) >= whole / 25); ++row) {
    add(row, dur_of(row) == 0 ? "" : text::format_duration(dur_of(row)));
    rest -= dur_of(row);
  }
  if (row < parts) {
    page.paragraph(
        text::format_count(static_cast<std::int64_t>(parts - row), "smaller part") + "; --costs lists all.",
        margin, text::format_duration(rest));
  }
  for (row = parts; row < costs.row_count(); ++row) add(row, "also");
}

std::string describe_phases(const Table& phases) {
  std::string words;
  for (std::size_t row = 0; row < phases.row_count(); ++row) {
    const Value dur = phases.at(row, "dur");
    if (dur.is_null() || phases.at(row, "name") == Value("between")) continue;
    words += fmt::format("{}{} {}", words.empty() ? "" : ", ", phases.at(row, "name").text(),
                         text::format_duration(dur.integer()));
  }
  return words;
}

Result<Exit> run_startups(Arguments& arguments) {
  bool phases = false;
  bool costs = false;
  arguments.add("--phases", &phases, "Print the phases of each start as rows");
  arguments.add("--costs", &costs, "Print what each start took its time for as rows");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;
  const auto table = [&](std::string_view name) { return checked(asked.trace.table(name, asked.filter)); };

  if (phases && costs) return misuse("give either --phases or --costs");
  if (phases || costs) return output.print(table(phases ? "startup_phase" : "startup_cost"));
  const Table startups = table("startup");
  if (startups.empty() || !output.wants_page()) return output.print(startups);

  const report::RowsByValue phases_of(table("startup_phase"), "startup_id");
  const report::RowsByValue costs_of(table("startup_cost"), "startup_id");
  report::TextPage page(output.write_options());
  for (std::size_t row = 0; row < startups.head(output.limit.value_or(SIZE_MAX)).row_count(); ++row) {
    const Value id = startups.at(row, "id");
    if (row > 0) page.blank_line();
    page.paragraph(describe_start(startups, row));
    page.blank_line();
    add_costs(page, costs_of[id]);
    page.blank_line();
    if (phases_of[id].row_count() > 1) page.paragraph("Phases: " + describe_phases(phases_of[id]) + ".");
    page.line(fmt::format("More: zonetrace why {} --slice {}", report::shell_quoted(asked.path),
                          startups.at(row, "slice_id").integer()));
  }
  return output.write_text(checked(page.text()), startups.notes());
}

const Registration startups_command({"startups",
                                     32,
                                     run_startups,
                                     "Each app start, what it took its time for, and what to do",
                                     {"startups trace.html", "startups trace.html --costs --format csv"}});

}  // namespace
}  // namespace zonetrace::cli
