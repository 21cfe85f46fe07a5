#include "cli/shell/parts.hpp"
#include "cli/summary_page.hpp"
#include "cli/trace_input.hpp"

namespace zonetrace::cli {
namespace {

class SummaryCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back({"FILE", &path_, "The trace, or - for standard input", "", true});
    input_.declare(arguments);
    output_.declare(arguments);
  }

  Result<Exit> run() override {
    const auto filter = input_.filter();
    if (!filter) return filter.error();
    const auto trace = input_.load(path_, output_);
    if (!trace) return trace.error();
    const auto summary = trace->summary(*filter);
    if (!summary) return summary.error();

    const WriteOptions options = output_.write_options();
    auto written = output_.write([&](const TextSink& sink) {
      if (options.format == Format::table) return write_summary_page(*summary, path_, options, sink);
      return write_parts({{"overview", summary->overview},
                          {"cpus", summary->cpus},
                          {"processes", summary->processes},
                          {"diagnostics", summary->diagnostics},
                          {"hints", summary->hints},
                          {"metadata", summary->metadata},
                          {"findings", summary->findings}},
                         options.format, sink);
    });
    for (const std::string& note : summary->processes.notes()) print_message("note", note);
    return written;
  }

 private:
  std::string path_;
  TraceInput input_;
  Output output_;
};

const Registration<SummaryCommand> summary_command(
    {"summary",
     10,
     "What a trace holds, who used the CPUs, and how far to trust it",
     {"summary trace.html", "summary trace.txt.gz --from +2s --to +3s",
      "summary - --format json < trace.txt"}});

}  // namespace
}  // namespace zonetrace::cli
