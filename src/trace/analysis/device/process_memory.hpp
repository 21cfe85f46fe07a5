#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

/// How a size went, in bytes.
struct SizeCourse {
  std::optional<std::int64_t> peak;
  Timestamp peak_ts = no_time;
  std::optional<std::int64_t> last;
  /// Needs two readings.
  std::optional<std::int64_t> growth;
};

struct ProcessMemory {
  Upid upid = none;
  SizeCourse resident;
  /// Its anonymous pages, resident or swapped out, which is what it has allocated and touched.
  SizeCourse anon_and_swap;
  SizeCourse swap;
  SizeCourse java_heap;
  SizeCourse watermark;
  std::optional<std::int64_t> oom_score_adj;
};

/// Of the processes that pass and have any size in the range, largest first.
std::vector<ProcessMemory> process_memory(const Selector& selector);

TableSchema process_memory_schema();
Table process_memory_table(const Model& m, const Filter& filter);

}  // namespace zonetrace::trace
