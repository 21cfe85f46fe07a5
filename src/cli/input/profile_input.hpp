#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/input/trace_input.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::cli {

/// The flags of the commands that read a saved profile, folded stacks or a trace alike.
class ProfileInput {
 public:
  void declare(Arguments& arguments);

  /// With the defaults of LoadOptions.
  Result<ZoneOptions> zone_options() const;
  /// For reading this file; see TraceInput::load_options(). Refuses a file that `output` would overwrite.
  Result<ZoneOptions> zone_options(const std::string& path, const Output& output) const;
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

/// Reads "10%" or "2.5", as given to `flag`.
Result<double> parse_percentage(std::string_view flag, const std::string& typed);

}  // namespace zonetrace::cli
