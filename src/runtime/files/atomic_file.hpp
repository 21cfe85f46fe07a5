#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "zonetrace/result.hpp"

namespace zonetrace::files {

using Sink = std::function<Result<void>(std::string_view piece)>;

/// Writes a file whole or not at all: what was at `path` stays unless `produce` succeeds.
/// Until then the new one has no name, where the system allows, so that not even a kill leaves anything
/// behind. A device, a pipe or an open file with no name cannot be replaced, and is written directly.
Result<void> write_in_pieces(const std::filesystem::path& path,
                             const std::function<Result<void>(const Sink&)>& produce);

Result<void> write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace zonetrace::files
