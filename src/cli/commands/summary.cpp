#include "cli/input/trace_command.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::cli {
namespace {

struct Part {
  std::string_view name;
  const Table& table;
};

Table one_row_a_cell(const std::vector<Part>& parts) {
  TableBuilder cells({{"part"}, {"row"}, {"name"}, {"value"}});
  for (const auto& [name, table] : parts) {
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (std::size_t column = 0; column < table.columns().size(); ++column) {
        cells.add_row({name, row, table.columns()[column].name, table.at(row, column)});
      }
    }
  }
  return std::move(cells).finish();
}

Result<void> write_json_object(const std::vector<Part>& parts, const TextSink& sink) {
  std::string json;
  for (const auto& [name, table] : parts) {
    auto array = to_string(table, {Format::json});
    if (!array) return array.error();
    array->pop_back();
    json.append(json.empty() ? "{\n\"" : ",\n\"").append(name).append("\":").append(*array);
  }
  return sink(json + "\n}\n");
}

/// Several tables as one document. `json` is an object of arrays, `jsonl` gives each row a `part`, and `csv`
/// has one line a cell: part, row, name, value.
Result<void> write_parts(const std::vector<Part>& parts, Format format, const TextSink& sink) {
  if (format == Format::json) return write_json_object(parts, sink);
  if (format != Format::jsonl) return write_table(one_row_a_cell(parts), {format}, sink);
  for (const Part& part : parts) {
    Table marked = part.table;
    marked.add_column({"part"}, [&part](std::size_t, std::string&) { return Cell(part.name); });
    if (auto written = write_table(marked, {format}, sink); !written) return written;
  }
  return {};
}

class SummaryCommand final : public TraceCommand {
  bool has_parts() const override { return true; }

  Result<Exit> answer(const Trace& trace, const Filter& filter) override {
    const auto summary = trace.summary(filter);
    if (!summary) return summary.error();

    const WriteOptions options = output().write_options();
    if (options.format == Format::table)
      return print_page(to_string(*summary, path(), options), summary->processes);
    auto written = output().write([&](const TextSink& sink) {
      return write_parts({{"overview", summary->overview},
                          {"cpus", summary->cpus},
                          {"processes", summary->processes},
                          {"diagnostics", summary->diagnostics},
                          {"hints", summary->hints},
                          {"metadata", summary->metadata},
                          {"findings", summary->findings}},
                         options.format, sink);
    });
    print_messages("note", summary->processes.notes());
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
