#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/profile/data.hpp"

namespace zonetrace::trace::diffing {

/// Ways to measure a zone. A busy machine only ever adds time, and adds it to some calls, so each of these
/// sees less of the machine than the one before it, and also less of the program.
enum Measure : std::size_t {
  total,
  /// Less the time for which the thread waited for a CPU. The total itself where the run does not tell.
  without_waits,
  /// With each call cut to the zone's 90th, 50th or 20th percentile. More calls still weigh more.
  cut_to_p90,
  cut_to_p50,
  cut_to_p20,
  measure_count
};

/// What the gate needs of one zone in one run, beyond its weight.
struct ZoneTimes {
  std::array<double, measure_count> by{};
  /// Bounds of the total less its waits for a CPU, wherever those fell.
  double least = 0, most = 0;
  /// The run does not say how long the thread waited, so `least` is a guess.
  bool waits_are_unknown = false;
  std::int64_t finished_calls = 0, open_calls = 0;
  /// The time so far of open calls that have outlasted by far every finished one.
  double hung_time = 0;
  /// How many samples stand behind the weight; 0 for a time from the clock.
  std::int64_t samples = 0;
  bool total_is_unknown = false, self_is_unknown = false;

  void merge(const ZoneTimes& other);
};

/// For each path of the thread, by its id; the root has the whole. With `keep_lossy`, a zone that lost only a
/// few of its calls counts as known.
std::vector<ZoneTimes> zone_times(const profiles::Thread& thread, bool keep_lossy);

}  // namespace zonetrace::trace::diffing
