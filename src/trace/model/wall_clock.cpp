#include "trace/model/wall_clock.hpp"

#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {

std::optional<WallClock> WallClock::of(const Model& model) {
  const std::string_view name = model.fact("clock");
  if ((name != "realtime" && name != "local") || model.last_ts() > start_of_year(2200)) return std::nullopt;
  WallClock clock;
  std::string_view zone = model.fact("utc_offset");
  skip_prefix(zone, "+");
  const int hhmm = to_integer<std::int16_t>(zone).value_or(0);
  clock.ahead_of_utc_ = (hhmm / 100 * 60 + hhmm % 100) * (60 * one_second);
  clock.knows_year_ = model.fact("assumed_year").empty();
  std::tie(clock.first_ts_, clock.last_ts_) = model.span;
  return clock;
}

std::string WallClock::format(Timestamp ts, int decimals) const {
  const CalendarDay date = calendar_day_of(std::min(ts, start_of_year(2200)) + ahead_of_utc_);
  const Timestamp seconds = date.time_of_day / one_second;
  std::string text = knows_year_ ? fmt::format("{}-", date.year) : "";
  text += fmt::format("{:02}-{:02} {:02}:{:02}:{:02}.{:09}", date.month, date.day, seconds / 3600,
                      seconds / 60 % 60, seconds % 60, date.time_of_day % one_second);
  text.resize(text.size() - static_cast<std::size_t>(9 - decimals));
  return text;
}

std::optional<Timestamp> WallClock::parse(std::string_view text) const {
  const CalendarDay start = calendar_day_of(first_ts_ + ahead_of_utc_);
  Timestamp first = 0, next = 0;
  if (const auto date = take_date_time(text)) {
    first = date->in(date->year.value_or(start.year));
    next = date->in(date->year.value_or(start.year + 1));
  } else if (const auto time = take_time_of_day(text)) {
    first = first_ts_ + ahead_of_utc_ - start.time_of_day + *time;
    next = first + one_day;
  } else {
    return std::nullopt;
  }
  const auto fraction = text.empty() ? 0
                        : text.starts_with('.') && all_digits(text.substr(1))
                            ? text::parse_duration(fmt::format("0{}", text))
                            : std::nullopt;
  if (!fraction) return std::nullopt;
  first += *fraction - ahead_of_utc_;
  next += *fraction - ahead_of_utc_;
  // Of two that both lie outside the trace, the nearer.
  return std::max<Timestamp>(first_ts_ - first > std::max<Timestamp>(next - last_ts_, 0) ? next : first, 0);
}

std::string describe_time(const Model& model, Timestamp ts) {
  const auto clock = WallClock::of(model);
  return clock ? clock->format(ts) : text::format_timestamp(ts);
}

}  // namespace zonetrace::trace
