#include "trace/import/logcat/log_clock.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"

namespace zonetrace::trace::logcat {

void LogClock::change_year(Timestamp printed) {
  constexpr int most_years = 100;
  // Buffers are printed a little out of order, but a phone that sets its clock leaps ahead by months.
  constexpr Timestamp most_disorder = 7 * one_day;
  if (facts_.taken_at) {
    year_ = printed > facts_.taken_at->in_year + most_disorder ? 0 : 1;
    // The report itself may run into the new year.
    if (printed + leap_year < facts_.taken_at->in_year + one_day) year_ = 2;
  } else if (last_ == no_time) {
    return;
  } else if (printed < last_) {
    year_ = std::min(year_ + 1, most_years);
  } else if (year_ > 1 || (year_ == 1 && last_ + leap_year - printed < most_disorder)) {
    --year_;
  }
}

/// The year of the lines that were placed in the year 1.
int LogClock::first_year(const LogColumns& log) const {
  if (facts_.taken_at) return facts_.taken_at->year.value_or(0);
  // No phone is so old, so nobody takes it for the true one. It leaves room for a zone, and a year before.
  constexpr int usual = 1973;
  for (int year = 0; year <= log.ts[log.size() - 1] / leap_year; ++year) {
    const Timestamp leap_day = year * leap_year + 59 * one_day;
    const Timestamp* first = std::lower_bound(log.ts.begin(), log.ts.end(), leap_day);
    if (first != log.ts.end() && *first < leap_day + one_day) return usual + (4 - year % 4) % 4;
  }
  return usual;
}

void LogClock::finish(Model& model) const {
  LogColumns& log = model.log;
  const std::optional<int> zone = zone_ ? zone_ : facts_.zone;
  const bool has_dates = layout_.form == TimeForm::without_year || layout_.form == TimeForm::with_year;
  const Timestamp ahead = has_dates ? zone.value_or(0) * (60 * one_second) : 0;
  const int year_of_first = layout_.form == TimeForm::without_year ? first_year(log) : 0;

  std::int64_t too_early = 0;
  Timestamp day_ends = std::numeric_limits<Timestamp>::min();
  Timestamp shift = -ahead;
  Timestamp least = 0;
  for (std::size_t row = 0; row < log.size(); ++row) {
    Timestamp& ts = log.ts[row];
    if (year_of_first != 0 && ts >= day_ends) [[unlikely]] {
      const Timestamp day = std::max<Timestamp>(ts, 0) / one_day * one_day;
      const auto year = static_cast<int>(day / leap_year);
      shift = DateTime{{}, day % leap_year}.in(year_of_first + year - 1) - day - ahead;
      day_ends = day + one_day;
    }
    too_early += ts + shift < 0 ? 1 : 0;
    least = ts = std::max(ts + shift, least);
  }

  model.add_fact("clock", layout_.form == TimeForm::absent ? "none"
                          : has_dates                      ? (zone ? "realtime" : "local")
                          : layout_.is_epoch               ? "realtime"
                                                           : "mono");
  if (year_of_first != 0 && !facts_.taken_at) model.add_fact("assumed_year", std::to_string(year_of_first));
  if (has_dates && zone) {
    model.add_fact("utc_offset", fmt::format("{}{:02}{:02}", *zone < 0 ? '-' : '+', std::abs(*zone) / 60,
                                             std::abs(*zone) % 60));
    if (facts_.boot_time) model.add_fact("boot_offset", std::to_string(-*facts_.boot_time));
  }
  model.add_diagnostic({"no_timestamps", layout_.form == TimeForm::absent ? 1 : 0, Harm::harmless,
                        "this layout of logcat has no times, so all lines stand at 0, in the file's order",
                        "'adb logcat -v threadtime' prints them."});
  model.add_diagnostic({"times_out_of_range", too_early, Harm::answers_may_be_wrong,
                        text::format_count(too_early, "line") + " dated before 1970, and put at its start"});
}

}  // namespace zonetrace::trace::logcat
