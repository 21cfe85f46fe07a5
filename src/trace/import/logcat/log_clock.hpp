#pragma once

#include <optional>

#include "trace/import/logcat/logcat_lines.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace::logcat {

/// What a bugreport knows of the clock beside its log.
struct ClockFacts {
  /// When the report was taken, with its year.
  std::optional<DateTime> taken_at;
  /// Minutes ahead of UTC.
  std::optional<int> zone;
  /// The real time at which the boot clock was 0.
  std::optional<Timestamp> boot_time;
};

/// Puts the times that a log prints on one line. Which year a date is in, and whether that has a February 29,
/// is known only at the end, so until then every year has 366 days.
class LogClock {
 public:
  LogClock(Layout layout, const ClockFacts& facts) : layout_(layout), facts_(facts) {}

  /// Lines come in the file's order. The results are in the order of the true times.
  Timestamp place(Timestamp printed) {
    if (layout_.form != TimeForm::without_year) return printed;
    if (std::abs(printed - last_) > leap_year / 2 || last_ == no_time) [[unlikely]] {
      change_year(printed);
    }
    last_ = printed;
    return year_ * leap_year + printed;
  }
  /// What to add for a line that states its zone. That is 0 until summer time begins or ends.
  Timestamp shift_for_zone(int minutes) {
    if (!zone_) zone_ = minutes;
    return (*zone_ - minutes) * (60 * one_second);
  }

  /// Turns the log's placed times, which ascend, into the final ones, and says what those are.
  void finish(Model& model) const;

 private:
  static constexpr Timestamp leap_year = 366 * one_day;

  void change_year(Timestamp printed);
  int first_year(const LogColumns& log) const;

  const Layout layout_;
  const ClockFacts& facts_;
  std::optional<int> zone_;
  Timestamp last_ = no_time;
  /// The first line's is 1, which leaves room for lines from the year before.
  int year_ = 1;
};

}  // namespace zonetrace::trace::logcat
