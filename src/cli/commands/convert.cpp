#include "zonetrace/convert.hpp"

#include <filesystem>

#include "cli/input/profile_input.hpp"
#include "cli/shell/terminal.hpp"

namespace zonetrace::cli {
namespace {

Result<void> print_outcome(const Result<Conversion>& conversion) {
  if (!conversion) return conversion.error();
  print_messages("note", conversion->notes);
  print_messages("warning", conversion->warnings);
  return {};
}

class ConvertCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.push_back(
        {"FILE", &path_, "A trace, a saved profile or folded stacks; - for standard input", "", true});
    arguments.push_back(
        {"--format",
         &format_,
         "What to write (default: by the ending of -o)",
         "F",
         false,
         {"perfetto", "chrome", "systrace", "sqlite", "folded", "speedscope", "svg", "profile"}});
    output_.declare_file(arguments, {"perfetto", "json", "sqlite", "folded", "svg"},
                         "Write to this file, whole or not at all");
    arguments.push_back(
        {"--whole-slices", &cut_.whole_slices, "Widen --from and --to to hold the slices that cross them"});
    arguments.push_back(
        {"--keep-names", &cut_.keep_names, "With --process or --thread: keep the names of other apps"});
    arguments.push_back(
        {"--keep-arguments", &cut_.keep_arguments, "Keep the arguments of a recorded command"});
    arguments.push_back(
        {"--unit",
         &unit_,
         "Of time in folded stacks (default: ms, or us from a trace, or finer where rounding would matter)",
         "U",
         false,
         {"ms", "us", "ns"}});
    arguments.push_back({"--title", &title_, "Of the flame graph (default: the file's name)", "TEXT"});
    input_.declare(arguments);
  }

  Result<Exit> run() override {
    const std::string out = output_.path.value_or("");
    if (const auto format = format_ ? profile_format_named(*format_) : profile_format_of_path(out))
      return write_profile(*format);
    if (const auto format = format_ ? trace_format_named(*format_) : trace_format_of_path(out))
      return write_trace(*format);
    const std::string cause = out.empty() || out == "-" ? "" : "the ending of " + out + " names no format; ";
    return Error{cause + "say what to write with --format; see 'zonetrace convert --help'",
                 ErrorKind::bad_argument};
  }

 private:
  Result<Exit> write_profile(ProfileFormat format) const {
    if (cut_.whole_slices)
      return Error{
          "--whole-slices is for the formats that hold a trace: perfetto, chrome, systrace and sqlite",
          ErrorKind::bad_argument};
    auto zones = input_.zone_options(path_, output_);
    if (!zones) return zones.error();
    FlameOptions options{unit_};
    if (title_ || path_ != "-") options.title = title_.value_or(std::filesystem::path(path_).filename());
    std::string text;
    const auto keep = [&](std::string_view piece) {
      text += piece;
      return Result<void>();
    };
    const auto conversion = convert(Run{path_}, format, keep, *zones, options);
    zones->load = {};  // wipes the progress bar
    const auto reported = print_outcome(conversion);
    return reported ? output_.write_text(text) : reported.error();
  }

  Result<Exit> write_trace(TraceFormat format) const {
    if (unit_ || title_ || input_.has_profile_flags()) {
      return Error{
          "--unit, --title, --weight, --by-thread and --kind are for the formats that hold a profile: "
          "folded, speedscope, svg and profile",
          ErrorKind::bad_argument};
    }
    const bool is_binary = format == TraceFormat::perfetto || format == TraceFormat::sqlite;
    if (is_binary && output_.path.value_or("-") == "-" && is_terminal(stdout))
      return Error{"this format is not text; name a file with -o", ErrorKind::bad_argument};
    const auto filter = input_.trace_input().filter();
    if (!filter) return filter.error();
    const auto trace = input_.trace_input().load(path_, output_);
    if (!trace) return trace.error();
    auto written = output_.write(
        [&](const TextSink& sink) { return print_outcome(convert(*trace, format, sink, *filter, cut_)); });
    print_warnings(*trace, path_);
    return written;
  }

  std::string path_;
  std::optional<std::string> format_;
  std::optional<std::string> unit_;
  std::optional<std::string> title_;
  CutOptions cut_;
  ProfileInput input_;
  Output output_{.format = "converted"};
};

const Registration<ConvertCommand> convert_command(
    {"convert",
     42,
     "A trace or a cut of it in another format; a flame graph",
     {"convert trace.html -o trace.pftrace",
      "convert big.txt --process com.example.game --from +4s --to +6s -o cut.pftrace",
      "convert run.json --format svg -o run.svg", "convert run.json --format folded --unit us"}});

}  // namespace
}  // namespace zonetrace::cli
