#pragma once

#include <span>
#include <vector>

#include "trace/import/builder/builder.hpp"
#include "trace/import/logcat/log_buffers.hpp"
#include "trace/import/logcat/logcat_parser.hpp"

namespace zonetrace::trace::logcat {

/// A line's origin as the text states it.
struct StatedOrigin {
  std::uint32_t writer_id;
  Writer writer;
  BufferTracker::Claim claim;
};

/// What a line calls a process.
struct StatedName {
  /// It holds from this row of the log on.
  std::size_t row;
  std::int32_t pid;
  StringId name;
  /// The process is new, so whoever had its id before is gone.
  bool starts;
};

/// Each row of the model's log has the number of a StatedOrigin, and gets that of a LogOrigin, with the
/// thread that its ids meant at the time. `names` are in the order of their rows.
void settle_origins(Model& model, IdentityTracker& identity, std::span<const StatedOrigin> stated,
                    std::span<const StatedName> names, bool claims_are_sure);

}  // namespace zonetrace::trace::logcat
