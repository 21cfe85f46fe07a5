#include "cli/profile_input.hpp"

#include <cmath>
#include <cstdlib>

#include "trace/import/profile/load_profile.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::cli {

void ProfileInput::declare(Arguments& arguments) {
  arguments.push_back({"--weight",
                       &weight_,
                       "What to measure by (default: the first of these that the file has)",
                       "W",
                       false,
                       {"time", "samples", "calls"}});
  arguments.push_back({"--by-thread", &by_thread_, "Put each thread's zones under its name"});
  arguments.push_back({"--kind",
                       &kinds_,
                       "These slices of a trace (default: thread)",
                       "K",
                       false,
                       {"thread", "async", "kernel"}});
  arguments.push_back({"--event", &event_, "A trace's stack samples of this event, such as cycles", "NAME"});
  trace_input_.declare(arguments);
  for (Argument& argument : arguments) {
    if (argument.names == "--name")
      argument.help = "Only zones with this name and all within them; repeat a filter to widen it";
  }
}

std::optional<trace::Metric> ProfileInput::metric() const {
  for (const trace::Metric metric : {trace::Metric::time, trace::Metric::samples, trace::Metric::calls}) {
    if (weight_ == trace::name_of(metric)) return metric;
  }
  return std::nullopt;
}

Result<trace::LoadedProfile> ProfileInput::load(const std::string& path, const Output& output) const {
  const Result<Filter> filter = trace_input_.filter();
  if (!filter) return filter.error();
  if (auto spared = output.spare(path); !spared) return spared.error();
  return trace::load_profile(path, {*filter, kinds_, by_thread_}, trace_input_.load_options(path),
                             {metric() == trace::Metric::samples, event_});
}

void print_remarks(const trace::LoadedProfile& profile, const std::string& path) {
  const std::string prefix = path.empty() || path == "-" ? "" : path + ": ";
  for (const std::string& note : profile.notes) print_message("note", prefix + note);
  for (const std::string& warning : profile.warnings) print_message("warning", prefix + warning);
}

Result<double> parse_percentage(std::string_view flag, const std::string& typed) {
  char* end = nullptr;
  const double number = std::strtod(typed.c_str(), &end);
  const std::string_view rest = trace::trim(end);
  if (end != typed.c_str() && std::isfinite(number) && number >= 0 && (rest.empty() || rest == "%"))
    return number;
  return Error{std::string(flag) + " '" + typed + "' is not a percentage, such as 10% or 2.5%",
               ErrorKind::bad_argument};
}

}  // namespace zonetrace::cli
