#include "cli/probe/commands/cpu.hpp"

#include <iostream>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/shell/command.hpp"
#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/files/open_file.hpp"

namespace zonetrace::cli::probe {
namespace {

Result<std::unique_ptr<cpu::Source>> open_machine(const std::optional<std::string>& root,
                                                  cpu::Decompress decompress) {
  if (!root) return cpu::platform::live_source();
  return root == "-" ? cpu::open_stream(std::cin, "standard input", decompress)
                     : cpu::open_root(files::utf8_path(*root), decompress);
}

Result<Exit> run_cpu(cpu::Decompress decompress, Arguments& arguments) {
  std::optional<std::string> root, dump;
  bool features = false, caches = false, trace_header = false;
  Output output;
  arguments.add("--root", &root, "Read a dump, a folder of proc/ and sys/, or a copy of /proc/cpuinfo",
                "PATH");
  arguments.add("--features", &features, "List the instruction-set features, with their meanings");
  arguments.add("--caches", &caches, "List the caches");
  arguments.add("--dump", &dump, "Save a tar archive for a bug report, without serial numbers", "FILE");
  arguments.add("--trace-header", &trace_header,
                "Print the comments that give a text trace its core classes");
  output.declare(arguments);
  arguments.parse(output);

  if (features + caches + dump.has_value() + trace_header > 1)
    return misuse("choose one of --features, --caches, --dump and --trace-header");
  if (dump && output.path) return misuse("--dump names its own file; leave out -o");
  if (dump) {
    output = {.path = dump, .formats = {"tar"}};
    output.settle({});
  }
  output.spare(root.value_or(""));

  const std::unique_ptr<cpu::Source> source = checked(open_machine(root, decompress));
  auto [info, facts] =
      checked(cpu::detect_saved(*source, root == "-" ? "standard input" : root.value_or("this system")));
  const cpu::Limits limits = cpu::limits_from(*source);
  info.gaps.insert(info.gaps.end(), limits.gaps.begin(), limits.gaps.end());

  if (dump) {
    Result<Exit> written = output.write_text(cpu::make_dump(*source));
    if (written && dump != "-")
      print_message("note", "saved a tar archive; read it with: zonetrace cpu --root " + *dump);
    return written;
  }
  if (trace_header) {
    std::string lines;
    for (const cpu::CoreFacts& core : facts) lines += cpu::format_core_facts(core);
    return output.write_text(lines);
  }
  if (features) return output.print(table::feature_table(info));
  if (caches) return output.print(table::cache_table(info));
  if (!output.wants_fixed_page()) return output.print(table::cpu_table(info, limits));
  return output.write_text(cpu_page(info, limits, output.write_options()));
}

}  // namespace

void register_cpu_command(cpu::Decompress decompress) {
  const Registration registration(
      {"cpu",
       60,
       std::bind_front(run_cpu, decompress),
       "What the CPU is: core classes, clocks, caches and features",
       {"cpu", "cpu --format json", "cpu --dump cpu.tar", "cpu --root cpu.tar --features"}});
}

}  // namespace zonetrace::cli::probe
