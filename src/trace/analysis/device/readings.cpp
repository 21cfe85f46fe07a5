#include "trace/analysis/device/readings.hpp"

#include <cmath>

#include "runtime/profile/measures.hpp"

namespace zonetrace::trace {

DeviceReadings device_readings(const Model& m, const std::function<bool(std::string_view)>& is_wanted) {
  DeviceReadings readings;
  std::vector<std::vector<RowId>*> of_track;
  for (const CounterTrack& track : m.counter_tracks) {
    const bool wanted = track.upid == none && track.cpu == none && !track.real && track.name != none &&
                        is_wanted(m.strings[track.name]);
    of_track.push_back(wanted ? &readings[m.strings[track.name]] : nullptr);
  }
  for (RowId row = 0; !readings.empty() && row < m.counters.ts.size(); ++row) {
    if (std::vector<RowId>* rows = of_track[m.counters.track[row]]) rows->push_back(row);
  }
  std::erase_if(readings, [](const auto& one) { return one.second.empty(); });
  return readings;
}

Rows readings_in(const Model& m, Rows rows, Interval span, bool with_neighbours) {
  if (span.length() == 0) return {};
  std::size_t first = started_by(rows, m.counters.ts, with_neighbours ? span.from : span.from - 1);
  std::size_t end = started_by(rows, m.counters.ts, span.to - 1);
  if (with_neighbours) {
    first -= first > 0 ? 1 : 0;
    end += end < rows.size() ? 1 : 0;
  }
  return rows.subspan(first, end - first);
}

std::optional<Increase> increase_in(const Model& m, Rows total, Interval span) {
  const Rows rows = readings_in(m, total, span, true);
  Increase increase;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const std::int64_t before = m.counters.value[rows[i - 1]];
    const std::int64_t after = m.counters.value[rows[i]];
    if (before < 0 || after < before) continue;
    const Interval step{m.counters.ts[rows[i - 1]], m.counters.ts[rows[i]]};
    const Interval part = step.within(span);
    if (step.length() == 0) profiles::add_to(increase.amount, after - before);
    if (part.length() == 0) continue;
    // By the rounded totals at its ends, so that ranges side by side add up.
    const auto risen_by = [&](Timestamp ts) {
      const double share = static_cast<double>(ts - step.from) / static_cast<double>(step.length());
      return share >= 1 ? after - before
                        : static_cast<std::int64_t>(std::round(static_cast<double>(after - before) * share));
    };
    profiles::add_to(increase.amount, risen_by(part.to) - risen_by(part.from));
    increase.span = {increase.dur == 0 ? part.from : increase.span.from, part.to};
    increase.dur += part.length();
  }
  return increase.dur == 0 ? std::nullopt : std::optional(increase);
}

}  // namespace zonetrace::trace
