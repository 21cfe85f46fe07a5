#pragma once

#include <cmath>
#include <string>

#include "runtime/profile/measures.hpp"
#include "runtime/text/quantities.hpp"
#include "trace/model/interval.hpp"

namespace zonetrace::trace {

inline constexpr std::int64_t one_millisecond = 1'000'000;
/// A quarter of a frame at 60 Hz: less is not worth a person's time.
inline constexpr std::int64_t least_cost = 4 * one_millisecond;
/// An answer that takes longer no longer feels immediate.
inline constexpr std::int64_t noticeable_lag = 100 * one_millisecond;

/// The times that one problem came up.
struct Occurrences {
  std::int64_t cost = 0;
  std::int64_t count = 0;
  std::int64_t worst_cost = -1;
  Interval worst;

  /// True if it is the worst so far.
  bool add(Interval when, std::int64_t its_cost) {
    profiles::add_to(cost, its_cost);
    ++count;
    if (its_cost <= worst_cost) return false;
    worst_cost = its_cost;
    worst = when;
    return true;
  }
  bool add(Interval when) { return add(when, when.length()); }

  /// "14.9 ms", or "20.1 ms over 3 waits, the longest 14.9 ms".
  std::string in_words(std::string_view one) const {
    if (count == 1) return text::format_duration(cost);
    return text::format_duration(cost) + " over " + text::format_count(count, one) + ", the longest " +
           text::format_duration(worst_cost);
  }
};

inline std::string range_flags(Interval span) {
  return "--from " + text::format_timestamp(span.from) + " --to " + text::format_timestamp(span.to);
}

inline std::int64_t percent_of(std::int64_t part, std::int64_t whole) {
  return whole <= 0 ? 0 : std::llround(100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace zonetrace::trace
