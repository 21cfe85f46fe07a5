#include "trace/model/calendar.hpp"

#include <chrono>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

namespace chrono = std::chrono;

/// Exactly so many digits, and then `separator` if there is one.
std::optional<int> take_date_field(std::string_view& text, std::size_t digits,
                                   std::string_view separator = {}) {
  std::string_view field = text.substr(0, digits);
  if (field.size() < digits || !all_digits(field) || !text.substr(digits).starts_with(separator))
    return std::nullopt;
  text.remove_prefix(digits + separator.size());
  return take_integer<int>(field);
}

Timestamp start_of_date(chrono::year_month_day date) {
  return chrono::sys_days(date).time_since_epoch().count() * one_day;
}

}  // namespace

bool is_leap_year(int year) { return chrono::year(year).is_leap(); }

Timestamp start_of_year(int year) { return start_of_date(chrono::year(year) / 1 / 1); }

Timestamp DateTime::in(int that_year) const {
  const bool skips_a_day = !is_leap_year(that_year) && in_year >= 60 * one_day;
  return start_of_year(that_year) + in_year - (skips_a_day ? one_day : 0);
}

std::optional<Timestamp> take_time_of_day(std::string_view& text) {
  std::string_view rest = text;
  const auto hours = take_date_field(rest, 2, ":");
  const auto minutes = hours ? take_date_field(rest, 2, ":") : std::nullopt;
  const auto seconds = minutes ? take_date_field(rest, 2) : std::nullopt;
  if (!seconds || *hours > 23 || *minutes > 59 || *seconds > 59) return std::nullopt;
  text = rest;
  return ((*hours * 60 + *minutes) * 60 + *seconds) * one_second;
}

std::optional<DateTime> take_date_time(std::string_view& text) {
  constexpr int any_leap_year = 2000;
  std::string_view rest = text;
  const auto year = take_date_field(rest, 4, "-");
  const auto month = take_date_field(rest, 2, "-");
  const auto day = month ? take_date_field(rest, 2) : std::nullopt;
  if (!day || rest.empty() || (year && (*year < 1969 || *year > 2099))) return std::nullopt;
  if (!(chrono::year(year.value_or(any_leap_year)) / *month / *day).ok()) return std::nullopt;
  if (!skip_prefix(rest, "T")) rest = trim_front(rest);
  const auto time = take_time_of_day(rest);
  if (!time) return std::nullopt;
  text = rest;
  return DateTime{year, start_of_date(chrono::year(any_leap_year) / *month / *day) -
                            start_of_year(any_leap_year) + *time};
}

CalendarDay calendar_day_of(Timestamp ts) {
  const auto days = chrono::floor<chrono::days>(chrono::nanoseconds(ts));
  const chrono::year_month_day date{chrono::sys_days(days)};
  return {static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day()), ts - days.count() * one_day};
}

}  // namespace zonetrace::trace
