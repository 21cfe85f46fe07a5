#pragma once

#include <algorithm>

#include "cli/input/trace_input.hpp"
#include "trace/analysis/weighed_tree.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::cli {

/// The flags of the commands that read a saved profile, folded stacks or a trace alike.
class ProfileInput : public TraceInput {
 public:
  void declare(Arguments& arguments) {
    arguments.add("--weight", &weight_, "What to measure by (default: the first of these that the file has)",
                  "W", {"time", "samples", "calls", "bytes", "live-bytes", "cpu"});
    arguments.add("--by-thread", &zones_.by_thread, "Put each thread's zones under its name");
    arguments.add("--kind", &zones_.kinds, "These slices of a trace (default: thread)", "K",
                  {"thread", "async", "kernel"});
    arguments.add("--event", &zones_.event, "A trace's stack samples of this event, such as cycles", "NAME");
    TraceInput::declare(arguments, "zones with this name and all within them");
  }

  bool has_profile_flags() const {
    return !zones_.kinds.empty() || zones_.by_thread || weight_ || zones_.event;
  }

  std::optional<ZoneWeight> weight() const {
    if (!weight_) return std::nullopt;
    return *std::ranges::find(trace::every_metric, *weight_, trace::flag_of);
  }

  /// For reading this file; see load_options(). Refuses a file that `output` would overwrite.
  ZoneOptions zone_options(const std::string& path, const Output& output) const {
    output.spare(path);
    ZoneOptions options = zones_;
    options.filter = filter();
    options.weight = weight();
    options.load = load_options(path);
    return options;
  }

 private:
  ZoneOptions zones_;
  std::optional<std::string> weight_;
};

}  // namespace zonetrace::cli
