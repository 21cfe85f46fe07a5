#include "cli/shell/parts.hpp"
#include "cli/summary_page.hpp"
#include "cli/trace_command.hpp"

namespace zonetrace::cli {
namespace {

class SummaryCommand final : public TraceCommand {
  bool has_parts() const override { return true; }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    const auto summary = trace.summary(filter);
    if (!summary) return summary.error();

    const WriteOptions options = output().write_options();
    auto written = output().write([&](const TextSink& sink) {
      if (options.format == Format::table) return write_summary_page(*summary, path(), options, sink);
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
};

const Registration<SummaryCommand> summary_command(
    {"summary",
     10,
     "What a trace holds, who used the CPUs, and how far to trust it",
     {"summary trace.html", "summary trace.txt.gz --from +2s --to +3s",
      "summary - --format json < trace.txt"}});

}  // namespace
}  // namespace zonetrace::cli
