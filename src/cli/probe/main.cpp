#include "cli/probe/commands/cpu.hpp"
#include "cli/shell/command.hpp"
#include "cli/shell/terminal.hpp"

int main(int argc, char** argv) {
  const zonetrace::cli::Program program{
      .name = "zonetrace-probe",
      .summary = "Tells what this device's CPU is, and what it and the GPU are doing.",
      .examples = {"cpu", "monitor", "monitor --interval 500ms --count 20 --format csv", "stat -- ./game",
                   "stat --self-test"},
  };
  zonetrace::cli::probe::register_cpu_command(nullptr);
  std::vector<std::string> arguments = zonetrace::cli::utf8_arguments(argc, argv);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  return zonetrace::cli::run_program(program, static_cast<int>(pointers.size()), pointers.data());
}
