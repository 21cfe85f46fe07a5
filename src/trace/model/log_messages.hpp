#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

// What the messages of Android's own services say.
namespace zonetrace::trace {

/// The values of a line of the event log, which logcat prints as `[0,350,text]` and Perfetto's packets give
/// as `User=0 PID=350 Reason=text`. `names` are the first of those in the system's EventLogTags.logtags. The
/// last value runs to the end of the line, and one that the line lacks is empty.
std::vector<std::string_view> event_values(std::string_view message,
                                           std::initializer_list<std::string_view> names);

/// A line that says what a process is called.
struct ProcessNotice {
  std::int32_t pid = 0;
  std::string_view name;
  /// The process is new, so whoever had its id before is gone.
  bool starts = false;
  /// Only system_server writes such a line.
  bool from_system_server = false;
};

bool may_name_a_process(std::string_view tag);
std::optional<ProcessNotice> read_process_notice(std::string_view tag, std::string_view message);

}  // namespace zonetrace::trace
