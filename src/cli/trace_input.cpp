#include "cli/trace_input.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <sstream>

#include "cli/progress_bar.hpp"
#include "cli/shell/terminal.hpp"

namespace zonetrace::cli {
namespace {

/// "4" or "0-3".
bool add_cpu_range(const std::string& range, std::vector<std::uint32_t>& cpus) {
  const char* end = range.data() + range.size();
  std::uint16_t first = 0;
  auto read = std::from_chars(range.data(), end, first);
  std::uint16_t last = first;
  if (read.ec == std::errc() && read.ptr != end && *read.ptr == '-')
    read = std::from_chars(read.ptr + 1, end, last);
  if (read.ec != std::errc() || read.ptr != end || last < first) return false;
  for (std::uint32_t cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  return true;
}

}  // namespace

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
  for (const std::string& list : cpu_lists_) {
    std::istringstream ranges(list + ",");
    for (std::string range; std::getline(ranges, range, ',');) {
      range.erase(std::remove(range.begin(), range.end(), ' '), range.end());
      if (!add_cpu_range(range, filter.cpus)) {
        return Error{"--cpu '" + list + "' is not a list of CPUs, such as 4 or 0-3,6",
                     ErrorKind::bad_argument};
      }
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
  const std::string prefix = path == "-" ? "" : path + ": ";
  for (const std::string& warning : trace.warnings()) print_message("warning", prefix + warning);
}

}  // namespace zonetrace::cli
