#pragma once

#include <optional>
#include <string>

#include "trace/model/wall_clock.hpp"
#include "zonetrace/table.hpp"

namespace zonetrace::report {

/// Rows with the columns of `log`, in logcat's layout `threadtime`. Nothing in them can act on a terminal.
class LogLines {
 public:
  /// Without a clock, times are the trace's seconds.
  LogLines(Table rows, bool colour, std::optional<trace::WallClock> clock = {}, bool has_times = true);

  /// Each line of the message gets the head, as in logcat.
  void append(std::string& out, std::size_t row) const;

 private:
  Table rows_;
  bool colour_;
  std::optional<trace::WallClock> clock_;
  bool has_times_;
  int decimals_ = 3;
};

}  // namespace zonetrace::report
