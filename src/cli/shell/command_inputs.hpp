#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace::cli {

/// Fails if `output` is a file that `command` may need: one that its words name, its standard input, or a
/// program, which it may start under a name that nobody typed.
Result<void> spare_command_inputs(const std::filesystem::path& output,
                                  const std::vector<std::string>& command);

}  // namespace zonetrace::cli
