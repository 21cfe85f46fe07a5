#pragma once

#include <optional>
#include <string>
#include <vector>

#include "zonetrace/trace.hpp"

namespace zonetrace::report {

struct FramesPageOptions {
  /// What the commands that it suggests call the trace.
  std::string path;
  WriteOptions write;
  std::optional<std::int64_t> budget;
  /// The most surfaces to list, and the most causes to give in full.
  std::optional<std::size_t> limit;
};

struct FramesPage {
  /// Empty if no frame passes.
  std::string text;
  std::vector<std::string> notes;
};

/// What `frames` prints: what the user saw, why, and what to do.
Result<FramesPage> frames_page(const Trace& trace, const Filter& filter, const FramesPageOptions& options);

}  // namespace zonetrace::report
