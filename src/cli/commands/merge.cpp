#include <algorithm>
#include <filesystem>

#include "cli/input/trace_input.hpp"
#include "cli/shell/terminal.hpp"
#include "trace/model/words.hpp"
#include "zonetrace/convert.hpp"
#include "zonetrace/text.hpp"

namespace zonetrace::cli {
namespace {

/// `FILE=TIME`, or `TIME` for the last file.
void apply_offset(std::string_view typed, const std::vector<std::string>& paths,
                  std::vector<std::optional<std::int64_t>>& offsets) {
  std::string_view file = typed;
  const auto after_name = trace::take_after_last(file, "=");
  const auto is_named = [&](const std::string& path) {
    return path == file || std::filesystem::path(path).filename() == file;
  };
  const auto path = after_name ? std::ranges::find_if(paths, is_named) : paths.end() - 1;
  if (path == paths.end())
    throw misuse("--offset names " + std::string(file) + ", which is not among the files");
  std::string_view time = trace::trim(after_name.value_or(typed));
  const bool is_negative = trace::skip_prefix(time, "-");
  if (!is_negative) trace::skip_prefix(time, "+");
  const auto length = text::parse_duration(time);
  if (!length) throw misuse("--offset '" + std::string(typed) + "' has no time such as 250ms or -14186.69s");
  offsets[static_cast<std::size_t>(path - paths.begin())] = is_negative ? -*length : *length;
}

Result<Exit> run_merge(Arguments& arguments) {
  std::vector<std::string> paths, typed_offsets;
  std::optional<std::string> name;
  CutOptions cut;
  TraceInput input;
  Output output{.formats = {"perfetto", "json", "sqlite"}};
  arguments.add_required("FILE", &paths,
                         "A trace, and logs, method traces, stack samples or timelines of the same time");
  output.declare_file(arguments);
  arguments.add("--format", &name, "What to write (default: by the ending of -o, or else perfetto)", "F",
                {"perfetto", "chrome", "systrace", "sqlite"});
  arguments.add(
      "--offset", &typed_offsets,
      "Add this to that file's times, in place of going by its clock; with no file, to the last one's",
      "[FILE=]TIME");
  arguments.add("--keep-names", &cut.keep_names, "With --process or --thread: keep the names of other apps");
  arguments.add("--keep-arguments", &cut.keep_arguments, "Keep the arguments of a recorded command");
  input.declare(arguments);
  arguments.parse(output);

  const TraceFormat format =
      (name ? trace_format_named(*name) : trace_format_of_path(output.path.value_or("")))
          .value_or(TraceFormat::perfetto);
  if (output.path.value_or("-") == "-" && is_terminal(stdout)) return misuse("name the merged file with -o");
  std::vector<std::optional<std::int64_t>> offsets(paths.size());
  for (const std::string& typed : typed_offsets) apply_offset(typed, paths, offsets);
  std::vector<MergeInput> inputs;
  inputs.reserve(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i)
    inputs.push_back({input.load(paths[i], output), std::filesystem::path(paths[i]).filename(), offsets[i]});

  const Trace merged = checked(merge(inputs));
  const Table told = checked(
      merged.query("select 'joined ' || value from metadata where name = 'merged' union all "
                   "select detail from diagnostic where name in ('slices_set_apart', 'rows_before_boot', "
                   "'lines_of_reused_pids')"));
  if (told.empty())
    return misuse("there is only one trace here; give the files to join with it, or use convert");
  auto written = output.write([&](const TextSink& sink) {
    for (std::size_t row = 0; row < told.row_count(); ++row) print_message("note", told.at(row, 0).text());
    print_messages("note", checked(convert(merged, format, sink, input.filter(), cut)).notes);
    return Result<void>();
  });
  for (std::size_t i = 0; i < paths.size(); ++i) print_warnings(inputs[i].trace, paths[i]);
  return written;
}

const Registration merge_command({"merge",
                                  42,
                                  run_merge,
                                  "One timeline from a trace and a log, a method trace or stack samples",
                                  {"merge trace.pftrace logcat.txt -o both.pftrace",
                                   "merge trace.html app.trace --offset app.trace=-2.5s -o both.pftrace"}});

}  // namespace
}  // namespace zonetrace::cli
