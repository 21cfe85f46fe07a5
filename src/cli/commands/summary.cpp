#include "cli/input/trace_question.hpp"
#include "zonetrace/reports.hpp"

namespace zonetrace::cli {
namespace {

using Parts = std::vector<std::pair<std::string_view, Table>>;

Table one_row_a_cell(const Parts& parts) {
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

Result<void> write_json_object(const Parts& parts, const TextSink& sink) {
  std::string json;
  for (const auto& [name, table] : parts) {
    std::string array = checked(to_string(table, {Format::json}));
    array.pop_back();
    json.append(json.empty() ? "{\n\"" : ",\n\"").append(name).append("\":").append(array);
  }
  return sink(json + "\n}\n");
}

/// Several tables as one document. `json` is an object of arrays, `jsonl` gives each row a `part`, and `csv`
/// has one line a cell: part, row, name, value.
Result<void> write_parts(const Parts& parts, Format format, const TextSink& sink) {
  if (format == Format::json) return write_json_object(parts, sink);
  if (format != Format::jsonl) return write_table(one_row_a_cell(parts), {format}, sink);
  for (auto [name, marked] : parts) {
    marked.add_column({"part"}, [part = name](std::size_t, std::string&) { return Cell(part); });
    if (auto written = write_table(marked, {format}, sink); !written) return written;
  }
  return {};
}

Result<Exit> run_summary(Arguments& arguments) {
  const TraceQuestion asked(arguments, TraceQuestion::Answer::parts);
  const Output& output = asked.output;
  const Summary summary = checked(asked.trace.summary(asked.filter));
  const WriteOptions options = output.write_options();
  if (options.format == Format::table)
    return output.write_text(checked(to_string(summary, asked.path, options, output.wide)),
                             summary.processes.notes());
  const Parts parts = {
      {"overview", summary.overview},       {"cpus", summary.cpus},         {"processes", summary.processes},
      {"diagnostics", summary.diagnostics}, {"hints", summary.hints},       {"metadata", summary.metadata},
      {"findings", summary.findings},       {"headline", summary.headline}, {"sections", summary.sections}};
  return output.write(std::bind_front(write_parts, parts, options.format), summary.processes.notes());
}

const Registration summary_command({"summary",
                                    10,
                                    run_summary,
                                    "What the user saw, why, and what to do; and how far to trust the trace",
                                    {"summary trace.html", "summary trace.txt.gz --from +2s --to +3s",
                                     "summary - --format json < trace.txt"}});

}  // namespace
}  // namespace zonetrace::cli
