#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/model/calendar.hpp"

// The lines of logcat, as liblog's logprint.cpp writes them (android_log_formatLogLine), and of Android
// Studio.
namespace zonetrace::trace::logcat {

enum class TimeForm : std::uint8_t { absent, without_year, with_year, seconds };

/// Up to the point. Without a year, it is DateTime::in_year.
struct WholeSeconds {
  TimeForm form = TimeForm::absent;
  Timestamp ts = 0;
};
/// Takes the point too. Takes nothing if there is no time.
WholeSeconds take_whole_seconds(std::string_view& text);

/// What stands between a line's time and its message.
struct Fields {
  /// Minutes ahead of UTC.
  std::optional<int> zone;
  std::optional<std::int32_t> pid;
  std::optional<std::int32_t> tid;
  char priority = 'I';
  std::string_view tag;
  /// Only Android Studio gives it.
  std::string_view process;
  std::string_view message;
};
/// For every layout but `long`. The result is the same for the text up to its first ": " as for all of it, if
/// there is one for both.
std::optional<Fields> read_fields(std::string_view text);

struct Line {
  TimeForm form = TimeForm::absent;
  /// As printed, whatever the zone.
  Timestamp ts = 0;
  /// A heading of the layout `long`, whose message follows on lines of its own.
  bool is_heading = false;
  Fields fields;
};
std::optional<Line> read_line(std::string_view line);

/// What all the lines of one log have in common.
struct Layout {
  TimeForm form = TimeForm::absent;
  bool has_headings = false;
  /// Its seconds count from 1970, and not from the boot.
  bool is_epoch = false;
};
/// Empty unless the text starts like a log.
std::optional<Layout> find_layout(std::string_view head);

/// `--------- beginning of main`, or with `logcat -D` also `--------- switch to main`.
struct Divider {
  std::string_view buffer;
  bool is_switch = false;
};
std::optional<Divider> read_divider(std::string_view line);

}  // namespace zonetrace::trace::logcat
