#include "trace/export/merge/alignment.hpp"

#include <fmt/format.h>

#include <tuple>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/rows_by_key.hpp"
#include "trace/model/calendar.hpp"
#include "trace/model/clock_offsets.hpp"

namespace zonetrace::trace::exporting {
namespace {

constexpr std::int64_t one_minute = 60 * one_second;

/// As --offset takes it.
std::string signed_seconds(std::int64_t shift) {
  return (shift < 0 ? "-" : "") + text::format_timestamp(std::abs(shift)) + "s";
}

std::string_view clock_in_words(std::string_view clock) {
  return clock == "realtime" ? "real-time" : clock == "boot" ? "boot" : "monotonic";
}

/// 0 if they overlap.
std::int64_t distance(const Model& base, const Model& other, std::int64_t shift) {
  return std::max({base.first_ts() - shift - other.last_ts(), other.first_ts() - (base.last_ts() - shift),
                   std::int64_t{0}});
}

/// Whether the threads that wrote the log's lines during the trace were on a CPU then.
bool scheduler_confirms(const Model& base, const RowsByKey& sched, const Model& log, std::int64_t shift) {
  constexpr std::int64_t leeway = 3'000'000;
  constexpr std::size_t fewest_lines = 5;
  FlatMap<std::int32_t> threads;
  for (Utid utid = 0; utid < base.threads.size(); ++utid) threads.put(base.threads[utid].tid, utid);
  std::size_t lines = 0, confirmed = 0;
  const auto& times = log.log.ts;
  for (std::size_t row =
           std::lower_bound(times.begin(), times.end(), base.first_ts() - shift) - times.begin();
       row < times.size() && times[row] <= base.last_ts() - shift; ++row) {
    const Utid writer = log.log.origin_of(row).utid;
    if (writer == none || log.threads[writer].tid <= 0) continue;
    ++lines;
    const Utid utid = threads.find(log.threads[writer].tid);
    const std::size_t begun =
        utid == none ? 0 : started_by(sched[utid], base.sched.ts, times[row] + shift + leeway);
    if (begun == 0) continue;
    const RowId run = sched[utid][begun - 1];
    confirmed +=
        base.reach_of(base.sched.ts[run], base.sched.dur[run]).to >= times[row] + shift - leeway ? 1 : 0;
  }
  return confirmed >= fewest_lines && 5 * confirmed >= 4 * lines;
}

/// logcat's usual layout has the phone's own time of day, with no zone and no year. Zones are whole quarters
/// of an hour, so only a few of them can put the log beside the trace.
Alignment align_dates(const Model& base, const Model& log, ClockOffset real) {
  const bool has_zone = log.fact("clock") == "realtime";
  const int year =
      calendar_day_of(std::clamp<Timestamp>(base.first_ts() + real.ahead, 0, start_of_year(2099))).year;
  std::vector<std::int64_t> years_apart{0};
  if (!log.fact("assumed_year").empty()) {
    const CalendarDay first = calendar_day_of(log.first_ts());
    years_apart.clear();
    for (const int real_year : {year - 1, year, year + 1}) {
      const int leap_days =
          first.month > 2 ? int{is_leap_year(real_year)} - int{is_leap_year(first.year)} : 0;
      years_apart.push_back(start_of_year(real_year) - start_of_year(first.year) + leap_days * one_day);
    }
  }
  struct Candidate {
    std::int64_t shift;
    int quarters;
  };
  std::vector<Candidate> fitting;
  for (const std::int64_t apart : years_apart) {
    for (int quarters = has_zone ? 0 : -12 * 4; quarters <= (has_zone ? 0 : 14 * 4); ++quarters) {
      const std::int64_t shift = apart - quarters * 15 * one_minute - real.ahead;
      if (distance(base, log, shift) == 0) fitting.push_back({shift, quarters});
    }
  }
  std::string_view evidence = "the only one in which they overlap";
  if (fitting.size() > 1) {
    const RowsByKey sched(base.sched.utid, base.threads.size());
    std::erase_if(fitting,
                  [&](const Candidate& one) { return !scheduler_confirms(base, sched, log, one.shift); });
    evidence = "the only one in which its writers were on a CPU";
    if (fitting.size() != 1)
      return {{},
              "its dates have no zone, and fit the trace in several; save it with 'logcat -v "
              "threadtime,year,zone'"};
  }
  if (fitting.empty()) return {{}, "its dates do not overlap the trace in any zone"};
  const auto [shift, quarters] = fitting.front();
  if (has_zone) return {shift, "by the real-time clock, taken to be in the trace's year"};
  return {shift, fmt::format("by the real-time clock, taken to be in the zone UTC{}{:02}:{:02}, {}",
                             quarters < 0 ? '-' : '+', std::abs(quarters) / 4, std::abs(quarters) % 4 * 15,
                             evidence)};
}

/// Two logs of one phone, such as those of its buffers, need no zone.
Alignment align_local_dates(const Model& base, const Model& log) {
  if (base.fact("assumed_year") != log.fact("assumed_year") || distance(base, log, 0) > 0)
    return {{}, "their dates do not overlap, or only one has a year"};
  return {0, "by its dates, taken to be in the same zone"};
}

Alignment align_by_clocks(const Model& base, const ClockOffsets& known, const Model& other) {
  if (other.fact("clock") == "none")
    return {{}, "its layout has no times; save it with 'logcat -v threadtime'"};
  if (other.fact("clock") == "local" && base.fact("clock") == "local") return align_local_dates(base, other);
  if (other.fact("clock") == "local" || !other.fact("assumed_year").empty()) {
    if (const auto real = known.find("realtime"); real != known.end())
      return align_dates(base, other, real->second);
    return {{}, "it has dates, and the trace does not say what the date was"};
  }
  const ClockOffsets own = clock_offsets(other);
  // Of clocks that are as exact, the file's own, which needs no snapshot.
  using Tie = std::tuple<std::int64_t, bool, std::string_view>;
  std::optional<Tie> best;
  for (const auto& [clock, offset] : own) {
    if (!known.contains(clock)) continue;
    const Tie tie{offset.error + known.at(clock).error, clock != other.fact("clock"), clock};
    best = std::min(best.value_or(tie), tie);
  }
  if (!best) {
    return {{},
            own.empty() ? "it does not say what clock its times are on"
                        : fmt::format("it is on the {} clock, which the trace does not mention",
                                      clock_in_words(own.begin()->first))};
  }
  const auto [error, is_indirect, clock] = *best;
  const std::int64_t shift = own.find(clock)->second.ahead - known.find(clock)->second.ahead;
  // Each boot of each device has a clock of that name.
  if (own.contains("realtime") && known.contains("realtime")) {
    const std::int64_t by_date = own.at("realtime").ahead - known.at("realtime").ahead;
    if (by_date > shift + one_minute || by_date < shift - one_minute)
      return {{},
              fmt::format("the {} clock and the date disagree, so it is of another boot or device",
                          clock_in_words(clock))};
  }
  if (const std::int64_t apart = distance(base, other, shift); apart > 0) {
    return {{},
            fmt::format("the {} clock gives the offset {}, but then {} lie between them",
                        clock_in_words(clock), signed_seconds(shift), text::format_duration(apart))};
  }
  return {shift, fmt::format("by the {} clock{}", clock_in_words(clock),
                             error == 0 ? "" : ", to within " + text::format_duration(error))};
}

}  // namespace

std::vector<Alignment> align(std::span<const MergeSource> sources, std::size_t base) {
  std::vector<Alignment> all(sources.size());
  all[base].shift = 0;
  ClockOffsets known = clock_offsets(sources[base].model);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (all[i].shift) continue;
      const auto& [model, name, offset] = sources[i];
      all[i] = offset ? Alignment{offset, "by the given offset of " + signed_seconds(*offset)}
                      : align_by_clocks(sources[base].model, known, model);
      if (!all[i].shift || !model.fact("assumed_year").empty()) continue;
      for (const auto& [clock, own] : clock_offsets(model))
        has_grown |= known.try_emplace(clock, ClockOffset{own.ahead - *all[i].shift, own.error}).second;
    }
  }
  return all;
}

}  // namespace zonetrace::trace::exporting
