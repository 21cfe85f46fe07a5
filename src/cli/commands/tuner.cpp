#include "cli/shell/command.hpp"
#include "runtime/tuner/explain.hpp"
#include "trace/report/tuner_table.hpp"

namespace zonetrace::cli {
namespace {

Result<Exit> run_tuner(Arguments& arguments) {
  std::string path;
  Output output;
  arguments.add_required("FILE", &path, "What a tuner's save() wrote; - for standard input");
  output.declare(arguments);
  arguments.parse(output);

  output.spare(path);
  const auto states = checked(trace::read_tuners(path));
  if (states.empty()) print_message("note", "the file holds no tuner");
  if (!output.wants_fixed_page()) return output.print(trace::tuner_table(states));
  std::string page;
  for (const tuning::State& state : states) page.append(page.empty() ? "" : "\n\n").append(explain(state));
  return output.write_text(page);
}

const Registration tuner_command({"tuner",
                                  90,
                                  run_tuner,
                                  "What a saved tuner chose, on what evidence, and what that gained",
                                  {"tuner tuning.json", "tuner tuning.json --format csv"}});

}  // namespace
}  // namespace zonetrace::cli
