#include <fmt/core.h>

#include "cli/input/trace_command.hpp"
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

class StartupsCommand final : public TraceCommand {
  void declare_own(Arguments& arguments) override {
    arguments.push_back({"--phases", &phases_, "Print the phases of each start as rows"});
  }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    if (phases_) return print(trace.table("startup_phase", filter));
    const auto startups = trace.startups(filter);
    if (!startups || startups->empty() || !wants_page()) return print(startups);
    const auto phases = trace.table("startup_phase", filter);
    if (!phases) return phases.error();

    const report::RowsByValue phases_of(*phases, "startup_id");
    report::TextPage page(output().write_options());
    for (std::size_t row = 0; row < startups->head(output().limit.value_or(SIZE_MAX)).row_count(); ++row) {
      if (row > 0) page.blank_line();
      page.paragraph(describe_start(*startups, row));
      page.blank_line();
      page.table(*phases_of[startups->at(row, "id")].with_columns(
          std::vector<std::string>{"name", "dur", "cause", "detail"}));
      page.blank_line();
      page.line(fmt::format("More: zonetrace why {} --slice {}", report::shell_quoted(path()),
                            startups->at(row, "slice_id").integer()));
    }
    return print_page(page.text(), *startups);
  }

  bool phases_ = false;
};

const Registration<StartupsCommand> startups_command({"startups",
                                                      32,
                                                      "Each app start, with its type, phases and causes",
                                                      {"startups trace.html",
                                                       "startups trace.html --phases --format csv"}});

}  // namespace
}  // namespace zonetrace::cli
