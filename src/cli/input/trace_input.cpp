#include "cli/input/trace_input.hpp"

#include <algorithm>
#include <memory>

#include "cli/output/progress_bar.hpp"
#include "cli/shell/terminal.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::cli {

void TraceInput::declare(Arguments& arguments, const std::string& named) {
  arguments.add("--process", &filter_.processes, "Only this process: a pid, or a name with * as a wildcard",
                "NAME");
  arguments.add("--thread", &filter_.threads, "Only this thread: a tid, or a name with * as a wildcard",
                "NAME");
  arguments.add("--name", &filter_.names, "Only " + named + "; repeat a filter to widen it", "NAME");
  arguments.add("--cpu", &cpu_lists_, "Only these CPUs, such as 4 or 0-3,6", "LIST");
  arguments.add("--from", &filter_.from,
                "From this time: trace seconds (14186.69), or after the start (+250ms)", "TIME");
  arguments.add("--to", &filter_.to, "Up to, but not including, this time", "TIME");
  arguments.add("--member", &member_, "Which trace of an archive to read: its name, with * as a wildcard",
                "NAME");
  arguments.add("-j,--jobs", &jobs_, "Threads to load with (default: the cores, up to 8)", "N");
  arguments.add("--max-size", &max_mebibytes_,
                "The most text to take from compressed or piped input (default: 16384)", "MIB");
}

Filter TraceInput::filter() const {
  Filter filter = filter_;
  for (const std::string& typed : cpu_lists_) {
    std::string list = typed + ",";
    std::erase(list, ' ');
    for (std::string_view rest = list; !rest.empty();) {
      std::string_view range = trace::take_until(rest, ',');
      const auto first = trace::take_integer<std::uint16_t>(range);
      const auto last = trace::skip_prefix(range, "-") ? trace::take_integer<std::uint16_t>(range) : first;
      if (!first || last < first || !range.empty())
        throw misuse("--cpu '" + typed + "' is not a list of CPUs, such as 4 or 0-3,6");
      for (std::uint32_t cpu = *first; cpu <= *last; ++cpu) filter.cpus.push_back(cpu);
    }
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
  if (is_terminal(stderr))
    options.progress = std::bind_front(&ProgressBar::show_bytes, std::make_shared<ProgressBar>());
  return options;
}

Trace TraceInput::load(const std::string& path, const Output& output) const {
  output.spare(path);
  return checked(Trace::load(path, load_options(path)));
}

void print_warnings(const Trace& trace, const std::string& path) {
  print_messages("warning", trace.warnings(), path == "-" ? "" : path + ": ");
}

}  // namespace zonetrace::cli
