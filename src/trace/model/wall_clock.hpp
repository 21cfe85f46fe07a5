#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "trace/model/model.hpp"

namespace zonetrace::trace {

/// Dates for a trace whose times count from 1970, such as a log's, as the phone's own clock showed them.
class WallClock {
 public:
  /// Empty for a trace on any other clock.
  static std::optional<WallClock> of(const Model& model);

  /// As logcat prints it, with 3, 6 or 9 decimals. A year that was assumed is left out.
  std::string format(Timestamp ts, int decimals = 3) const;
  /// `[[YYYY-]MM-DD ]HH:MM:SS[.FRACTION]`. What is left out is that of the first such time in the trace.
  std::optional<Timestamp> parse(std::string_view text) const;

 private:
  Timestamp ahead_of_utc_ = 0;
  bool knows_year_ = true;
  Timestamp first_ts_ = 0;
  Timestamp last_ts_ = 0;
};

/// For a person: the date, or else the trace's seconds.
std::string describe_time(const Model& model, Timestamp ts);

}  // namespace zonetrace::trace
