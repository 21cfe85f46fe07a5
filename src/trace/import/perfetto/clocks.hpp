#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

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
  void read_snapshot(std::uint32_t sequence, std::string_view snapshot);
  /// Two readings of one instant.
  void link(Reading a, Reading b) { snapshots_.push_back({a, b}); }
  /// The id 0 is the boot clock. Some clocks belong to one sequence, count in larger units, or give only the
  /// step since the last packet.
  Reading read(std::uint32_t sequence, std::uint32_t id, std::uint64_t value);
  /// The kernel's clocks that Perfetto has no id for.
  Reading read_ftrace(std::uint32_t ftrace_clock, std::uint64_t nanoseconds);

  /// After the last snapshot.
  void resolve();
  /// `no_time` if that is before the trace's clock began, or absurdly late.
  Timestamp to_trace(Reading reading);
  void report(Model& model) const;

 private:
  struct Clock {
    std::uint64_t unit = 1;
    bool incremental = false;
    std::uint64_t last = 0;
    /// Its own time and the trace's, ascending.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> points;
  };

  std::uint32_t index_of(std::uint64_t key);
  std::uint64_t convert(Reading reading) const;

  FlatMap<std::uint64_t> indexes_;
  std::vector<Clock> clocks_;
  std::vector<std::vector<Reading>> snapshots_;
  std::uint32_t trace_clock_id_ = 0;
  std::int64_t linked_ = 0;
  std::int64_t unlinked_ = 0;
  std::int64_t out_of_range_ = 0;
};

}  // namespace zonetrace::trace::perfetto
