#include "cli/input/profile_input.hpp"

#include <cmath>
#include <cstdlib>

#include "runtime/text/words.hpp"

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

Result<ZoneOptions> ProfileInput::zone_options() const {
  const Result<Filter> filter = trace_input_.filter();
  if (!filter) return filter.error();
  ZoneOptions options{.filter = *filter, .kinds = kinds_, .by_thread = by_thread_, .event = event_};
  using enum ZoneWeight;
  if (weight_) options.weight = weight_ == "time" ? time : weight_ == "samples" ? samples : calls;
  return options;
}

Result<ZoneOptions> ProfileInput::zone_options(const std::string& path, const Output& output) const {
  if (auto spared = output.spare(path); !spared) return spared.error();
  Result<ZoneOptions> options = zone_options();
  if (options) options->load = trace_input_.load_options(path);
  return options;
}

Result<double> parse_percentage(std::string_view flag, const std::string& typed) {
  char* end = nullptr;
  const double number = std::strtod(typed.c_str(), &end);
  const std::string_view rest = text::trim(end);
  if (end != typed.c_str() && std::isfinite(number) && number >= 0 && (rest.empty() || rest == "%"))
    return number;
  return Error{std::string(flag) + " '" + typed + "' is not a percentage, such as 10% or 2.5%",
               ErrorKind::bad_argument};
}

}  // namespace zonetrace::cli
