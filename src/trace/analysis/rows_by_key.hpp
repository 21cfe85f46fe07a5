#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "trace/analysis/interval.hpp"

namespace zonetrace::trace {

using Rows = std::span<const RowId>;

inline std::vector<bool> as_flags(Rows rows, std::size_t count) {
  std::vector<bool> flags(count);
  for (const RowId row : rows) flags[row] = true;
  return flags;
}

/// The rows of a table for each thread or CPU, in time order.
class RowsByKey {
 public:
  /// `key_of(row)` is below `keys`, or `none` to leave the row out.
  template <class KeyOf>
  RowsByKey(std::size_t rows, std::size_t keys, KeyOf key_of) : starts_(keys + 2) {
    for (RowId row = 0; row < rows; ++row) {
      if (const std::uint32_t key = key_of(row); key != none) ++starts_[key + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    rows_.resize(starts_.back());
    for (RowId row = 0; row < rows; ++row) {
      if (const std::uint32_t key = key_of(row); key != none) rows_[starts_[key + 1]++] = row;
    }
  }

  /// By a column of keys.
  RowsByKey(const auto& column, std::size_t keys)
      : RowsByKey(column.size(), keys, [&](RowId row) { return column[row]; }) {}

  Rows operator[](std::size_t key) const {
    return Rows(rows_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

  /// In the order of their keys.
  Rows all() const { return rows_; }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<RowId> rows_;
};

/// How many of `rows` start at or before `time`; the last of those is the one in force.
std::size_t started_by(Rows rows, const auto& ts, Timestamp time) {
  return std::ranges::partition_point(rows, [&](RowId row) { return ts[row] <= time; }) - rows.begin();
}

/// Calls `visit(value, part)` for each part of `span` in which one of these counter samples is in force.
/// None is from the start of a gap on, since the next may have been lost in it.
template <class Visit>
void for_each_value(const Model& m, Rows samples, Interval span, Visit visit) {
  for (std::size_t i = std::max<std::size_t>(started_by(samples, m.counters.ts, span.from), 1) - 1;
       i < samples.size() && m.counters.ts[samples[i]] < span.to; ++i) {
    const Interval held{m.counters.ts[samples[i]],
                        i + 1 < samples.size() ? m.counters.ts[samples[i + 1]] : span.to};
    const auto gap = m.gap_index.first_hiding_all(held);
    const Interval part = span.within(gap ? before(*gap, held) : held);
    if (part.length() > 0) visit(m.counters.value[samples[i]], part);
  }
}

/// The slices of that kind for which `is_wanted(slice)` holds.
RowsByKey slices_by_thread(const Model& m, SliceKind kind, auto is_wanted) {
  return {m.slices.ts.size(), m.threads.size(), [&](RowId row) {
            return m.slice_track(row).kind == kind && is_wanted(row) ? m.slice_track(row).utid : none;
          }};
}

/// A clock changes many times between polls. So a polled value counts only where changes are logged, and only
/// until the CPU's first.
inline RowsByKey samples_by_cpu(const Model& m, std::string_view counter) {
  const StringId name = m.strings.find(counter);
  const auto is_polled = [&](const CounterTrack& track) { return track.name == name && track.polled; };
  std::vector<RowId> first_change(cpu_slots(m), 0);
  if (m.has_event("cpu_frequency") && std::ranges::any_of(m.counter_tracks, is_polled)) {
    std::ranges::fill(first_change, none);
    for (auto row = static_cast<RowId>(m.counters.ts.size()); row-- > 0;) {
      const CounterTrack& track = m.counter_track(row);
      if (track.name == name && track.cpu != none && !track.polled) first_change[track.cpu] = row;
    }
  }
  return {m.counters.ts.size(), cpu_slots(m), [&](RowId row) {
            const CounterTrack& track = m.counter_track(row);
            if (track.name != name || track.cpu == none) return none;
            return !track.polled || row < first_change[track.cpu] ? track.cpu : none;
          }};
}

}  // namespace zonetrace::trace
