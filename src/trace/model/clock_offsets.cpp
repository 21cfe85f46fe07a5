#include "trace/model/clock_offsets.hpp"

#include <bit>

#include "runtime/text/quantities.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Sums of a few such times cannot overflow.
constexpr std::int64_t largest_offset = std::int64_t{1} << 61;

/// atrace begins with the monotonic time, as a float of seconds, and the real time in whole milliseconds
/// (atrace.cpp, writeClockSyncMarker).
void read_sync_markers(const Model& m, ClockOffsets& offsets) {
  constexpr std::size_t events_searched = 10'000;
  constexpr std::int64_t millisecond = 1'000'000;
  constexpr int float_digits = 24;
  std::string scratch;
  for (std::size_t row = 0; row < std::min(m.events.ts.size(), events_searched); ++row) {
    if (m.events.target[row] != none) continue;
    std::string_view payload = m.payloads->read(m.events.payload[row], scratch).value_or("");
    std::string_view marker = trim(take_after_last(payload, "trace_event_clock_sync: ").value_or(""));
    if (skip_prefix(marker, "parent_ts=")) {
      const std::int64_t mono = text::parse_duration(marker).value_or(0);
      const auto power_of_two =
          static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(mono / 1'000'000'000)));
      if (mono > 0 && mono < largest_offset)
        offsets.try_emplace(
            "mono", ClockOffset{mono - m.events.ts[row], power_of_two * 1'000'000'000 >> float_digits});
    } else if (skip_prefix(marker, "realtime_ts=")) {
      const std::int64_t real = to_integer<std::int64_t>(marker).value_or(0);
      if (real > 0 && real < largest_offset / millisecond)
        offsets.try_emplace("realtime", ClockOffset{real * millisecond - m.events.ts[row], millisecond});
    }
  }
}

}  // namespace

ClockOffsets clock_offsets(const Model& m) {
  ClockOffsets offsets;
  for (const std::string clock : {"boot", "mono", "mono_raw", "realtime"}) {
    const auto ahead = m.fact("clock") == clock ? 0 : to_integer<std::int64_t>(m.fact(clock + "_offset"));
    if (ahead && *ahead > -largest_offset && *ahead < largest_offset) offsets[clock] = {*ahead};
  }
  // A cut has moved the events before its start.
  if (m.fact("cut").empty()) read_sync_markers(m, offsets);
  return offsets;
}

}  // namespace zonetrace::trace
