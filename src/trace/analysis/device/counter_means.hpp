#pragma once

#include <string>

#include "trace/analysis/rows_by_key.hpp"

// What a counter was over some time, in figures and in words.
namespace zonetrace::trace {

/// Values, each weighed by the time for which it held.
struct Spread {
  std::int64_t dur = 0;
  double weighted_sum = 0;
  double low = 0;
  double high = 0;

  void add(double value, std::int64_t held);
  /// `rows` are samples of one track.
  void add(const Model& m, Rows rows, Interval span);
  /// The same, where each value is that of the time since the sample before.
  void add_backwards(const Model& m, Rows rows, Interval span);
  /// Only if `dur` is not 0.
  double mean() const { return weighted_sum / static_cast<double>(dur); }
};

/// By track, the samples of those for which `is_wanted(track)` holds.
RowsByKey samples_by_track(const Model& m, auto is_wanted) {
  std::vector<std::uint32_t> keys;
  for (const CounterTrack& track : m.counter_tracks)
    keys.push_back(track.name != none && is_wanted(track) ? static_cast<std::uint32_t>(keys.size()) : none);
  const bool has_any = std::ranges::count(keys, none) != std::ssize(keys);
  return {has_any ? m.counters.ts.size() : 0, keys.size(),
          [&](RowId row) { return keys[m.counters.track[row]]; }};
}

/// "12.7%", "434 MHz", "1.2G cycles/s".
std::string quantity_in_words(double value, std::string_view unit);
/// "cpu.busy 97% (80% to 100%)".
std::string spread_in_words(const Model& m, const CounterTrack& track, const Spread& spread);

/// The counters that `record --counters` sampled.
class RecordedCounters {
 public:
  explicit RecordedCounters(const Model& m);
  /// The first few, with commas between them. Empty if none has a value in the span.
  std::string describe(Interval span) const;

 private:
  const Model& m_;
  RowsByKey samples_;
  /// For each name the whole device's track or, without one, those of the CPUs.
  std::vector<std::vector<std::uint32_t>> shown_;
};

}  // namespace zonetrace::trace
