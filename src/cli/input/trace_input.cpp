#include "cli/input/trace_input.hpp"

#include <algorithm>
#include <memory>

#include "cli/output/progress_bar.hpp"
#include "cli/shell/terminal.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cli {

void TraceInput::declare(Arguments& arguments) {
  arguments.insert(
      arguments.end(),
      {
          {"--process", &filter_.processes, "Only this process: a pid, or a name with * as a wildcard",
           "NAME"},
          {"--thread", &filter_.threads, "Only this thread: a tid, or a name with * as a wildcard", "NAME"},
          {"--name", &filter_.names, "Only rows with this name; repeat a filter to widen it", "NAME"},
          {"--cpu", &cpu_lists_, "Only these CPUs, such as 4 or 0-3,6", "LIST"},
          {"--from", &filter_.from, "From this time: trace seconds (14186.69), or after the start (+250ms)",
           "TIME"},
          {"--to", &filter_.to, "Up to, but not including, this time", "TIME"},
          {"--member", &member_, "Which trace of an archive to read: its name, with * as a wildcard", "NAME"},
          {"-j,--jobs", &jobs_, "Threads to load with (default: the cores, up to 8)", "N"},
          {"--max-size", &max_mebibytes_,
           "The most text to take from compressed or piped input (default: 16384)", "MIB"},
      });
}

Result<Filter> TraceInput::filter() const {
  Filter filter = filter_;
  for (const std::string& typed : cpu_lists_) {
    std::string list = typed;
    for (const char* spaced : {" -", "- "}) {
      for (std::size_t at = 0; (at = list.find(spaced)) != std::string::npos;) list.replace(at, 2, "-");
    }
    const auto cpus = cpu::parse_cpu_list(list);
    if (!cpus || cpus->empty())
      return Error{"--cpu '" + typed + "' is not a list of CPUs, such as 4 or 0-3,6",
                   ErrorKind::bad_argument};
    filter.cpus.insert(filter.cpus.end(), cpus->begin(), cpus->end());
  }
  return filter;
}

LoadOptions TraceInput::load_options(const std::string& path) const {
  if (path == "-" && is_terminal(stdin))
    print_message("note", "reading a trace from the terminal; Ctrl-D ends it");
  LoadOptions options;
  options.member = member_;
  options.threads = static_cast<unsigned>(std::min<std::uint64_t>(jobs_.value_or(0), 1 << 16));
  if (max_mebibytes_) options.max_unpacked_bytes = std::min<std::uint64_t>(*max_mebibytes_, 1 << 23) << 20;
  if (is_terminal(stderr)) {
    options.progress = [bar = std::make_shared<ProgressBar>()](auto done, auto total) {
      bar->show(done, total);
    };
  }
  return options;
}

Result<Trace> TraceInput::load(const std::string& path, const Output& output) const {
  if (auto spared = output.spare(path); !spared) return spared.error();
  return Trace::load(path, load_options(path));
}

void print_warnings(const Trace& trace, const std::string& path) {
  print_messages("warning", trace.warnings(), path == "-" ? "" : path + ": ");
}

}  // namespace zonetrace::cli
