#include "zonetrace/convert.hpp"

#include <filesystem>

#include "cli/input/profile_input.hpp"
#include "cli/shell/terminal.hpp"

namespace zonetrace::cli {
namespace {

void print_outcome(const Conversion& conversion) {
  print_messages("note", conversion.notes);
  print_messages("warning", conversion.warnings);
}

Result<Exit> convert_profile(const std::string& path, const ProfileInput& input, ProfileFormat format,
                             const FlameOptions& options, const Output& output) {
  std::string text;
  const auto keep = [&](std::string_view piece) {
    text += piece;
    return Result<void>();
  };
  // The progress bar is wiped at the end of this statement, before the messages.
  const auto conversion =
      checked(convert(Run{path}, format, keep, input.zone_options(path, output), options));
  print_outcome(conversion);
  return output.write_text(text);
}

Result<Exit> convert_trace(const std::string& path, const TraceInput& input, TraceFormat format,
                           const CutOptions& cut, const Output& output) {
  const bool is_binary = format == TraceFormat::perfetto || format == TraceFormat::sqlite;
  if (is_binary && output.path.value_or("-") == "-" && is_terminal(stdout))
    return misuse("this format is not text; name a file with -o");
  const Filter filter = input.filter();
  const Trace trace = input.load(path, output);
  auto written = output.write([&](const TextSink& sink) {
    print_outcome(checked(convert(trace, format, sink, filter, cut)));
    return Result<void>();
  });
  print_warnings(trace, path);
  return written;
}

Result<Exit> run_convert(Arguments& arguments) {
  std::string path;
  std::optional<std::string> name, unit, title;
  CutOptions cut;
  ProfileInput input;
  Output output{.formats = {"perfetto", "json", "sqlite", "folded", "svg"}};
  arguments.add_required("FILE", &path, "A trace, a saved profile or folded stacks; - for standard input");
  arguments.add("--format", &name, "What to write (default: by the ending of -o)", "F",
                {"perfetto", "chrome", "systrace", "sqlite", "folded", "speedscope", "svg", "profile"});
  output.declare_file(arguments);
  arguments.add("--whole-slices", &cut.whole_slices,
                "Widen --from and --to to hold the slices that cross them");
  arguments.add("--keep-names", &cut.keep_names, "With --process or --thread: keep the names of other apps");
  arguments.add("--keep-arguments", &cut.keep_arguments, "Keep the arguments of a recorded command");
  arguments.add(
      "--unit", &unit,
      "Of time in folded stacks (default: ms, or us from a trace, or finer where rounding would matter)", "U",
      {"ms", "us", "ns"});
  arguments.add("--title", &title, "Of the flame graph (default: the file's name)", "TEXT");
  input.declare(arguments);
  arguments.parse(output);

  const std::string out = output.path.value_or("");
  if (const auto format = name ? profile_format_named(*name) : profile_format_of_path(out)) {
    if (cut.whole_slices)
      return misuse(
          "--whole-slices is for the formats that hold a trace: perfetto, chrome, systrace and sqlite");
    FlameOptions options{unit};
    if (title || path != "-") options.title = title.value_or(std::filesystem::path(path).filename());
    return convert_profile(path, input, *format, options, output);
  }
  if (const auto format = name ? trace_format_named(*name) : trace_format_of_path(out)) {
    if (unit || title || input.has_profile_flags())
      return misuse(
          "--unit, --title, --weight, --by-thread and --kind are for the formats that hold a profile: "
          "folded, speedscope, svg and profile");
    return convert_trace(path, input, *format, cut, output);
  }
  const std::string cause = out.empty() || out == "-" ? "" : "the ending of " + out + " names no format; ";
  return misuse(cause + "say what to write with --format; see 'zonetrace convert --help'");
}

const Registration convert_command(
    {"convert",
     42,
     run_convert,
     "A trace or a cut of it in another format; a flame graph",
     {"convert trace.html -o trace.pftrace",
      "convert big.txt --process com.example.game --from +4s --to +6s -o cut.pftrace",
      "convert run.json --format svg -o run.svg", "convert run.json --format folded --unit us"}});

}  // namespace
}  // namespace zonetrace::cli
