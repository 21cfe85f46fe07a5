#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/text/quantities.hpp"
#include "trace/import/perfetto/fields.hpp"
#include "trace/import/perfetto/message.hpp"
#include "trace/model/model.hpp"

namespace zonetrace::trace::perfetto {

/// Times from here on are damage. Sums of two times below it cannot overflow.
inline constexpr Timestamp time_limit = Timestamp{1} << 62;

/// Nanoseconds on one of a trace's clocks. What that is on the trace's own is only known at the end.
struct Reading {
  std::uint32_t clock = none;
  std::uint64_t nanoseconds = 0;
};

/// Follows the snapshots that tie a trace's clocks to each other.
class Clocks {
 public:
  void read_snapshot(std::uint32_t sequence, std::string_view snapshot) {
    std::vector<Reading> readings;
    for (const Field& part : Fields(snapshot)) {
      if (part.number == field::clock_snapshot::primary_trace_clock && trace_clock_id_ == 0) {
        trace_clock_id_ = part.uint32();
      }
      if (part.number != field::clock_snapshot::clock) continue;
      const Record<field::clock::unit_multiplier> fields(part.bytes);
      const std::uint32_t index = index_of(clock_key(sequence, fields[field::clock::id].uint32()));
      Clock& clock = clocks_[index];
      clock.unit = std::max<std::uint64_t>(fields[field::clock::unit_multiplier].value, 1);
      clock.incremental = fields[field::clock::is_incremental].value != 0;
      clock.last = fields[field::clock::timestamp].value * clock.unit;
      readings.push_back({index, clock.last});
    }
    snapshots_.push_back(std::move(readings));
  }

  /// Two readings of one instant.
  void link(Reading a, Reading b) { snapshots_.push_back({a, b}); }

  /// The id 0 is the boot clock. Some clocks belong to one sequence, count in larger units, or give only the
  /// step since the last packet.
  Reading read(std::uint32_t sequence, std::uint32_t id, std::uint64_t value) {
    const std::uint32_t index =
        index_of(clock_key(sequence, id != 0 ? id : std::uint32_t{field::clock_id::boot}));
    Clock& clock = clocks_[index];
    clock.last = value * clock.unit + (clock.incremental ? clock.last : 0);
    return {index, clock.last};
  }

  /// The kernel's clocks that Perfetto has no id for.
  Reading read_ftrace(std::uint32_t ftrace_clock, std::uint64_t nanoseconds) {
    // No other clock has a sequence and the id 0.
    const std::uint64_t key = ftrace_clock == field::ftrace_clock::boot ? std::uint64_t{field::clock_id::boot}
                              : ftrace_clock == field::ftrace_clock::monotonic_raw
                                  ? std::uint64_t{field::clock_id::monotonic_raw}
                                  : std::uint64_t{ftrace_clock} << 32;
    return {index_of(key), nanoseconds};
  }

  /// After the last snapshot. Each round links the clocks that share a snapshot with one that the rounds
  /// before have linked.
  void resolve() {
    if (trace_clock_id_ == 0) trace_clock_id_ = field::clock_id::boot;
    const std::uint32_t trace_clock = index_of(trace_clock_id_);
    clocks_[trace_clock].points = {{0, 0}};
    constexpr int longest_chain = 4;
    for (int round = 0; round < longest_chain; ++round) {
      std::vector<bool> known;
      for (const Clock& clock : clocks_) known.push_back(!clock.points.empty());
      for (const std::vector<Reading>& snapshot : snapshots_) {
        const auto anchor =
            std::find_if(snapshot.begin(), snapshot.end(), [&](Reading one) { return known[one.clock]; });
        if (anchor == snapshot.end()) continue;
        for (const Reading& other : snapshot) {
          if (!known[other.clock])
            clocks_[other.clock].points.emplace_back(other.nanoseconds, convert(*anchor));
        }
      }
      for (Clock& clock : clocks_) std::sort(clock.points.begin(), clock.points.end());
    }
  }

  /// `no_time` if that is before the trace's clock began, or absurdly late.
  Timestamp to_trace(Reading reading) {
    ++(clocks_[reading.clock].points.empty() ? unlinked_ : linked_);
    const std::uint64_t nanoseconds = convert(reading);
    if (nanoseconds < static_cast<std::uint64_t>(time_limit)) return static_cast<Timestamp>(nanoseconds);
    ++out_of_range_;
    return no_time;
  }

  /// The same, unchecked. A clock that is tied to no other is taken as written.
  std::uint64_t convert(Reading reading) const {
    const auto& points = clocks_[reading.clock].points;
    if (points.empty()) return reading.nanoseconds;
    const auto point = std::prev(std::partition_point(
        points.begin() + 1, points.end(), [&](const auto& one) { return one.first <= reading.nanoseconds; }));
    return reading.nanoseconds - point->first + point->second;
  }

  void report(Model& model) const {
    constexpr std::string_view names[] = {"", "realtime", "realtime", "mono", "mono", "mono_raw", "boot"};
    if (linked_ > 0 && trace_clock_id_ <= field::clock_id::boot)
      model.add_fact("clock", std::string(names[trace_clock_id_]));
    constexpr std::pair<std::uint64_t, const char*> offsets[] = {
        {field::clock_id::realtime, "realtime_offset"},
        {field::clock_id::monotonic, "mono_offset"},
        {field::clock_id::boot, "boot_offset"}};
    for (const auto& [id, name] : offsets) {
      // No two clocks agree to the nanosecond, but `convert` says so where Perfetto needs a tie and none is
      // known.
      if (const auto ahead = steady_offset(indexes_.find(id)); ahead.value_or(0) != 0)
        model.add_fact(name, std::to_string(*ahead));
    }
    model.add_diagnostic({"unlinked_clocks", linked_ > 0 ? unlinked_ : 0, Harm::answers_may_be_wrong,
                          text::format_count(unlinked_, "time") +
                              " on a clock that no snapshot ties to the trace's, taken as written"});
    model.add_diagnostic({"times_out_of_range", out_of_range_, Harm::answers_may_be_wrong,
                          text::format_count(out_of_range_, "time") +
                              " before the trace's clock began or over 146 years after, left out"});
  }

 private:
  struct Clock {
    std::uint64_t unit = 1;
    bool incremental = false;
    std::uint64_t last = 0;
    /// Its own time and the trace's, ascending.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> points;
  };

  /// How far that clock is ahead of the trace's, unless a suspend or a new date changed that on the way.
  std::optional<std::int64_t> steady_offset(std::uint32_t index) const {
    constexpr std::uint64_t most_drift = 2'000'000;
    if (index == none || clocks_[index].points.empty()) return std::nullopt;
    const auto& points = clocks_[index].points;
    const std::uint64_t ahead = points.front().first - points.front().second;
    const bool is_steady = std::ranges::all_of(points, [&](const auto& point) {
      return point.first - point.second - ahead + most_drift <= 2 * most_drift;
    });
    return is_steady ? std::optional(static_cast<std::int64_t>(ahead)) : std::nullopt;
  }

  static std::uint64_t clock_key(std::uint32_t sequence, std::uint32_t id) {
    const bool of_sequence =
        id >= field::clock_id::first_of_sequence && id <= field::clock_id::last_of_sequence;
    return of_sequence ? std::uint64_t{sequence} << 32 | id : id;
  }

  std::uint32_t index_of(std::uint64_t key) {
    std::uint32_t index = indexes_.find(key);
    if (index == none) {
      indexes_.put(key, index = static_cast<std::uint32_t>(clocks_.size()));
      clocks_.emplace_back();
    }
    return index;
  }

  FlatMap<std::uint64_t> indexes_;
  std::vector<Clock> clocks_;
  std::vector<std::vector<Reading>> snapshots_;
  std::uint32_t trace_clock_id_ = 0;
  std::int64_t linked_ = 0;
  std::int64_t unlinked_ = 0;
  std::int64_t out_of_range_ = 0;
};

}  // namespace zonetrace::trace::perfetto
