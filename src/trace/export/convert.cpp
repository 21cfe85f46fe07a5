#include "zonetrace/convert.hpp"

#include <fmt/core.h>

#include "runtime/files/atomic_file.hpp"
#include "runtime/files/output_checks.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/export/cut/cut.hpp"
#include "trace/export/merge/merge.hpp"
#include "trace/export/writers.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/trace_access.hpp"
#include "trace/model/words.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace {

std::optional<TraceFormat> trace_format_named(std::string_view name) {
  if (name == "perfetto") return TraceFormat::perfetto;
  if (name == "chrome") return TraceFormat::chrome;
  if (name == "systrace") return TraceFormat::systrace;
  if (name == "sqlite") return TraceFormat::sqlite;
  return std::nullopt;
}

std::optional<TraceFormat> trace_format_of_path(std::string_view path) {
  using enum TraceFormat;
  constexpr std::pair<std::string_view, TraceFormat> endings[] = {
      {"pftrace", perfetto},  {"perfetto-trace", perfetto},
      {"perfetto", perfetto}, {"pb", perfetto},
      {"json", chrome},       {"txt", systrace},
      {"systrace", systrace}, {"sqlite", sqlite},
      {"sqlite3", sqlite},    {"db", sqlite}};
  const std::string_view ending = trace::take_after_last(path, ".").value_or("");
  for (const auto& [known, format] : endings) {
    if (trace::equals_any_case(ending, known)) return format;
  }
  return std::nullopt;
}

Result<Trace> cut(const Trace& trace, const Filter& filter, const CutOptions& options) {
  return trace::without_throwing<Trace>([&] {
    std::vector<std::string> notes;
    return trace::Access::wrap(trace::exporting::cut_model(trace::model_of(trace), filter, options, notes),
                               trace::Access::file(trace));
  });
}

Result<Trace> merge(const std::vector<MergeInput>& inputs) {
  if (inputs.empty()) return Error{"there is nothing to merge", ErrorKind::bad_argument};
  if (inputs.size() == 1 && !inputs[0].offset) return inputs[0].trace;
  std::vector<trace::exporting::MergeSource> sources;
  sources.reserve(inputs.size());
  for (const auto& [one, name, offset] : inputs) sources.push_back({*trace::model_of(one), name, offset});
  return trace::without_throwing<Trace>([&] {
    return trace::Access::wrap(merge_models(sources), trace::Access::file(inputs[base_of(sources)].trace));
  });
}

Result<Conversion> convert(const Trace& trace, TraceFormat format, const TextSink& sink, const Filter& filter,
                           const CutOptions& options) {
  return trace::without_throwing<Conversion>([&] {
    trace::exporting::BufferedWriter out(sink);
    // The database of a whole trace is its tables as they are.
    CutOptions chosen = options;
    chosen.keep_arguments |=
        format == TraceFormat::sqlite && trace::Selector(*trace::model_of(trace), filter).passes_everything();
    const auto model = trace::exporting::cut_model(trace::model_of(trace), filter, chosen, out.notes());
    if (format == TraceFormat::perfetto) write_perfetto(*model, out);
    if (format == TraceFormat::chrome) write_chrome(*model, out);
    if (format == TraceFormat::systrace) write_systrace(*model, out);
    if (format == TraceFormat::sqlite) write_sqlite(model, out);
    for (const trace::TableSchema& table : trace::model_tables()) {
      if (format == TraceFormat::perfetto && (table.name() == "allocation" || table.name() == "log"))
        continue;
      if (table.holds_records() && format != TraceFormat::sqlite)
        out.note(table.row_count(*model), "row",
                 fmt::format("the table {} is left out; the other formats and 'view' keep it", table.name()));
    }
    if (format == TraceFormat::chrome || format == TraceFormat::systrace) {
      out.note(model->packages.size(), "row", "the table package is left out; the other formats keep it");
      const trace::TimeColumn& samples = model->counters.ts;
      out.note(
          samples.started_by(model->first_ts() - 1) + samples.size() - samples.started_by(model->last_ts()),
          "counter sample", "left out, because it was polled before the trace's start or after its end");
    }
    out.flush();
    return Conversion{std::move(out.notes())};
  });
}

Result<Conversion> convert(const Trace& trace, TraceFormat format, const std::string& path,
                           const Filter& filter, const CutOptions& options) {
  return trace::without_throwing<Conversion>([&]() -> Result<Conversion> {
    if (auto spared = files::spare_input(path, trace::Access::file(trace)); !spared) return spared.error();
    Result<Conversion> done = Conversion();
    const auto saved = files::write_in_pieces(path, [&](const TextSink& sink) {
      done = convert(trace, format, sink, filter, options);
      return done ? Result<void>() : done.error();
    });
    return saved ? done : saved.error();
  });
}

}  // namespace zonetrace
