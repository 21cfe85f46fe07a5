#include "cli/probe/commands/cpu.hpp"
#include "cli/shell/command.hpp"
#include "trace/import/cpu_dump/decompress_dump.hpp"

int main(int argc, char** argv) {
  const zonetrace::cli::Program program{
      .name = "zonetrace",
      .summary = "Tells where the time went, and why.",
      .examples = {"summary trace.html", R"(events trace.html --thread "Audio*")",
                   R"(query trace.html "select name, cpu_dur from process order by 2 desc limit 5")"},
  };
  zonetrace::cli::probe::register_cpu_command(zonetrace::trace::decompress_dump);
  return zonetrace::cli::run_program(program, argc, argv);
}
