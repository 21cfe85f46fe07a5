#include "cli/shell/command.hpp"

int main(int argc, char** argv) {
  const zonetrace::cli::Program program{
      .name = "zonetrace",
      .summary = "Tells where the time went, and why.",
      .examples = {"summary trace.html", R"(events trace.html --thread "Audio*")",
                   R"(query trace.html "select name, cpu_dur from process order by 2 desc limit 5")"},
  };
  return zonetrace::cli::run_program(program, argc, argv);
}
