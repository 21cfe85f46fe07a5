#pragma once

#include <set>
#include <string>
#include <vector>

#include "trace/model/model.hpp"

// A log overlaps the trace's own, and reaches so much further back that the kernel has used its ids again.
namespace zonetrace::trace::exporting {

/// The lines of the logs so far, by process and text. Perfetto and logcat may both have a line.
class KnownLines {
 public:
  /// False if an earlier source has it.
  bool add(const Model& m, RowId row, std::int64_t shift);
  void end_source();

 private:
  using Line = std::pair<std::uint64_t, Timestamp>;

  /// Each earlier line stands for only one of the current source's.
  bool take_earlier(std::uint64_t key, Timestamp ts);

  std::multiset<Line> earlier_;
  std::vector<Line> current_;
  std::string scratch_;
};

/// By the log's upid: whether the process had its pid only before or after one of the trace did.
std::vector<bool> other_holders_of_pids(const Model& log, std::int64_t shift, const Model& base);

/// By the log's utid: its tid, or `unstated_tid` if that would be taken for another thread of the trace.
std::vector<std::int32_t> unambiguous_tids(const Model& log, std::int64_t shift, const Model& base);

}  // namespace zonetrace::trace::exporting
