#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "trace/model/interval.hpp"
#include "trace/model/string_pool.hpp"

namespace zonetrace::trace {

/// Pages store these numbers, and converted files the names.
enum class GapReason : std::uint8_t {
  lost_events,
  late_start,
  early_stop,
  between_dumps,
  missing_switch,
  unreadable_switches,
  cut,
};
inline constexpr std::string_view gap_reason_names[] = {
    "lost_events",    "late_start",          "early_stop", "between_dumps",
    "missing_switch", "unreadable_switches", "cut"};
inline std::string_view name_of(GapReason reason) {
  return gap_reason_names[static_cast<std::size_t>(reason)];
}
std::optional<GapReason> gap_reason_named(std::string_view name);

/// A stretch whose kernel events are missing.
struct Gap {
  Timestamp from = 0;
  Timestamp to = 0;
  /// `none` for all.
  std::uint32_t cpu = none;
  GapReason reason = GapReason::lost_events;

  Interval span() const { return {from, to}; }
  /// The others lack only the scheduler's events, so their markers and counters are whole.
  bool hides_all_events() const { return reason < GapReason::unreadable_switches; }
};

/// Each question gives the first stretch of gaps that overlaps `span`. Gaps that overlap count as one.
class GapIndex {
 public:
  GapIndex() = default;
  /// In time order.
  explicit GapIndex(std::span<const Gap> gaps);

  /// In which a thread may have been woken or run unseen.
  std::optional<Interval> first_in(Interval span) const { return first_of(any_, span); }
  /// In which it is unknown what this CPU ran.
  std::optional<Interval> first_on(std::uint32_t cpu, Interval span) const;
  /// In which markers and counter values may be missing.
  std::optional<Interval> first_hiding_all(Interval span) const { return first_of(hiding_all_, span); }

 private:
  using Stretches = std::vector<Interval>;

  static std::optional<Interval> first_of(const Stretches& stretches, Interval span) {
    const auto found = std::ranges::upper_bound(stretches, span.from, {}, &Interval::to);
    return found != stretches.end() && found->overlaps(span) ? std::optional(*found) : std::nullopt;
  }

  Stretches any_;
  Stretches hiding_all_;
  std::map<std::uint32_t, Stretches> by_cpu_;
};

/// The part of `span` before that gap.
inline Interval before(Interval gap, Interval span) {
  return {span.from, std::clamp(gap.from, span.from, span.to)};
}

}  // namespace zonetrace::trace
