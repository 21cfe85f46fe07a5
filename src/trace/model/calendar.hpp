#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace/model/time_column.hpp"

// Dates as logs print them. Times count from the start of 1970, in whichever zone the date is in.
namespace zonetrace::trace {

inline constexpr Timestamp one_second = 1'000'000'000;
inline constexpr Timestamp one_day = 86'400 * one_second;

bool is_leap_year(int year);
/// For the years that 62 bits of nanoseconds reach, on either side of 1970.
Timestamp start_of_year(int year);

/// `[YYYY-]MM-DD HH:MM:SS`
struct DateTime {
  std::optional<int> year;
  /// From the start of the year, counted as if it were a leap year.
  Timestamp in_year = 0;

  Timestamp in(int that_year) const;
};

/// Takes it off the front of `text`. The year is from 1969, which is where a phone west of Greenwich starts
/// its clock, to 2099.
std::optional<DateTime> take_date_time(std::string_view& text);
/// Takes `HH:MM:SS`.
std::optional<Timestamp> take_time_of_day(std::string_view& text);

struct CalendarDay {
  int year;
  unsigned month;
  unsigned day;
  Timestamp time_of_day;
};
CalendarDay calendar_day_of(Timestamp ts);

}  // namespace zonetrace::trace
