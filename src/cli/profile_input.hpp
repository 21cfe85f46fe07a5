#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/trace_input.hpp"
#include "trace/analysis/profile_filter.hpp"
#include "trace/analysis/weighed_tree.hpp"

namespace zonetrace::cli {

/// The flags of the commands that read a saved profile, folded stacks or a trace alike.
class ProfileInput {
 public:
  void declare(Arguments& arguments);

  /// Empty unless --weight is given.
  std::optional<trace::Metric> metric() const;
  /// Refuses a file that `output` would overwrite.
  Result<trace::LoadedProfile> load(const std::string& path, const Output& output) const;
  Result<Filter> filter() const { return trace_input_.filter(); }
  /// For a command that also reads a trace as a trace, to which the other flags mean nothing.
  const TraceInput& trace_input() const { return trace_input_; }
  bool has_profile_flags() const { return !kinds_.empty() || by_thread_ || weight_ || event_; }

 private:
  TraceInput trace_input_;
  std::vector<std::string> kinds_;
  bool by_thread_ = false;
  std::optional<std::string> weight_;
  std::optional<std::string> event_;
};

/// Prints the profile's notes and warnings on stderr, after the name of its file if one is given.
void print_remarks(const trace::LoadedProfile& profile, const std::string& path = {});

/// Reads "10%" or "2.5", as given to `flag`.
Result<double> parse_percentage(std::string_view flag, const std::string& typed);

}  // namespace zonetrace::cli
