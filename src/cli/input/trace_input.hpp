#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/shell/command.hpp"
#include "zonetrace/trace.hpp"

namespace zonetrace::cli {

/// The flags that every command on a trace shares: the filters, and how to load.
class TraceInput {
 public:
  /// `named` is what --name keeps.
  void declare(Arguments& arguments, const std::string& named = "rows with this name");

  Filter filter() const;
  /// They draw a progress bar on a terminal if the load takes long, and wipe it when they are destroyed.
  LoadOptions load_options(const std::string& path) const;
  /// Refuses a file that `output` would overwrite.
  Trace load(const std::string& path, const Output& output) const;

 private:
  Filter filter_;
  std::vector<std::string> cpu_lists_;
  std::string member_;
  std::optional<std::uint64_t> jobs_;
  std::optional<std::uint64_t> max_mebibytes_;
};

/// Says on stderr why answers from this trace may be wrong.
void print_warnings(const Trace& trace, const std::string& path);

}  // namespace zonetrace::cli
