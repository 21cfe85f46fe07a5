#include <fmt/core.h>

#include "cli/input/trace_question.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/report/text_page.hpp"

namespace zonetrace::cli {
namespace {

std::string describe_start(const Table& startups, std::size_t row) {
  const Value type = startups.at(row, "type");
  const Value dur = startups.at(row, "dur");
  return fmt::format("{}: a {}start at {} {}{}: {}.", startups.at(row, "package").text(),
                     type.is_null() ? "" : type.text() + " ",
                     text::format_timestamp(startups.at(row, "ts").integer()),
                     dur.is_null() ? "whose length the trace does not show"
                                   : "that took " + text::format_duration(dur.integer()),
                     startups.at(row, "cause") == Value("unknown")
                         ? ""
                         : fmt::format(", mainly {}", report::in_words(startups.at(row, "cause"))),
                     startups.at(row, "detail").text());
}

Result<Exit> run_startups(Arguments& arguments) {
  bool phases = false;
  arguments.add("--phases", &phases, "Print the phases of each start as rows");
  const TraceQuestion asked(arguments);
  const Output& output = asked.output;

  if (phases) return output.print(checked(asked.trace.table("startup_phase", asked.filter)));
  const Table startups = checked(asked.trace.startups(asked.filter));
  if (startups.empty() || !output.wants_page()) return output.print(startups);

  const report::RowsByValue phases_of(checked(asked.trace.table("startup_phase", asked.filter)),
                                      "startup_id");
  report::TextPage page(output.write_options());
  for (std::size_t row = 0; row < startups.head(output.limit.value_or(SIZE_MAX)).row_count(); ++row) {
    if (row > 0) page.blank_line();
    page.paragraph(describe_start(startups, row));
    page.blank_line();
    page.table(*phases_of[startups.at(row, "id")].with_columns({"name", "dur", "cause", "detail"}));
    page.blank_line();
    page.line(fmt::format("More: zonetrace why {} --slice {}", report::shell_quoted(asked.path),
                          startups.at(row, "slice_id").integer()));
  }
  return output.write_text(checked(page.text()), startups.notes());
}

const Registration startups_command({"startups",
                                     32,
                                     run_startups,
                                     "Each app start, with its type, phases and causes",
                                     {"startups trace.html", "startups trace.html --phases --format csv"}});

}  // namespace
}  // namespace zonetrace::cli
