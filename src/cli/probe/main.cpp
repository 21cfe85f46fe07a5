#include "cli/probe/commands/cpu.hpp"
#include "cli/shell/command.hpp"

int main(int argc, char** argv) {
  const zonetrace::cli::Program program{
      .name = "zonetrace-probe",
      .summary = "Tells what this device's CPU is, and what it and the GPU are doing.",
      .examples = {"cpu", "monitor", "monitor --interval 500ms --count 20 --format csv", "stat -- ./game",
                   "stat --self-test"},
  };
  zonetrace::cli::probe::register_cpu_command(nullptr);
  return zonetrace::cli::run_program(program, argc, argv);
}
