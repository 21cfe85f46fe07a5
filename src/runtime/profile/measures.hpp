#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/profile.hpp"

// What is known of one path. Times are nanoseconds, and nothing is negative.
namespace zonetrace::profiles {

/// Stops at the largest value, so that no file can make a sum wrap around.
constexpr void add_to(std::int64_t& sum, std::int64_t more) {
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  sum = more > largest - sum ? largest : sum + more;
}

/// How long single calls took.
class Spread {
 public:
  struct Bucket {
    std::int64_t duration;
    std::int64_t calls;
  };

  void add_call(std::int64_t duration);
  /// Only widens the range.
  void add_extreme(std::int64_t duration);
  /// Only adds to the histogram.
  void add_bucket(Bucket bucket);
  void merge(const Spread& other);

  std::optional<std::int64_t> min() const { return min_; }
  std::optional<std::int64_t> max() const { return max_; }
  /// The duration that `percent` of the calls did not exceed.
  std::optional<std::int64_t> percentile(int percent) const;
  /// Shortest first.
  const std::vector<Bucket>& buckets() const { return buckets_; }

 private:
  std::optional<std::int64_t> min_, max_;
  std::vector<Bucket> buckets_;
};

/// What the system has counted for a thread, or the sum of what it counted during some calls.
struct Usage {
  enum Field : std::size_t {
    calls,
    wall,
    on_cpu,
    waiting_for_cpu,
    voluntary_switches,
    involuntary_switches,
    minor_faults,
    major_faults,
    migrations,
    field_count
  };
  /// As a saved profile spells them.
  static constexpr std::array<std::string_view, field_count> names = {"calls",
                                                                      "wall_ns",
                                                                      "on_cpu_ns",
                                                                      "waiting_for_cpu_ns",
                                                                      "voluntary_switches",
                                                                      "involuntary_switches",
                                                                      "minor_faults",
                                                                      "major_faults",
                                                                      "migrations"};

  std::array<std::optional<std::int64_t>, field_count> values;

  /// A sum with an unknown part is unknown.
  void merge(const Usage& other);
  Causes causes() const;
};

/// What one of the CPU's counters counted during some calls.
struct Count {
  /// For one path. It bounds what a damaged file can cost.
  static constexpr std::size_t most = 64;

  std::string name;
  std::int64_t calls = 0;
  /// As it was read, not scaled.
  std::int64_t value = 0;
  /// For how long it was counted, and how long it should have been. Only their ratio means anything.
  std::int64_t counted = 0;
  std::int64_t wanted = 0;

  double share() const;
  /// Scaled to all of the time. Empty if it was never counted.
  std::optional<std::int64_t> estimate() const;
};

struct Measures {
  std::int64_t calls = 0;
  std::int64_t open_calls = 0;
  std::int64_t total = 0;
  std::int64_t self = 0;
  std::int64_t samples = 0;
  bool estimated = false;
  Spread spread;
  std::optional<Usage> usage;
  /// Each name once.
  std::vector<Count> counts;
  /// The open calls' part of `total`.
  std::int64_t open_time = 0;
  /// Calls whose ends were lost. They count in `calls`, but add only the time of the known calls within them.
  std::int64_t lost_calls = 0;
  /// For that reason, `total` or `self` is not the real one. CallTree::settle() works these out.
  bool total_is_unknown = false;
  bool self_is_unknown = false;
  /// The part of `total` for which the thread waited for a CPU, if a trace tells.
  std::optional<std::int64_t> waiting_for_cpu;
  /// The time that `samples` stand for. Only a live profiler has it.
  std::int64_t sampled_time = 0;
  /// See `tallies`.
  std::int64_t self_cpu = 0, total_cpu = 0;
  std::int64_t self_bytes = 0, total_bytes = 0;
  std::int64_t self_live_bytes = 0, total_live_bytes = 0;
  std::int64_t self_allocations = 0, total_allocations = 0;

  /// Null if it has none of that name.
  const Count* find_count(std::string_view name) const;
  /// Empty unless both were counted, in the same calls.
  std::optional<double> count_ratio(std::string_view above, std::string_view below) const;
  std::optional<double> ipc() const { return count_ratio("cpu.instructions", "cpu.cycles"); }
  void add_count(const Count& count);
  void merge(const Measures& other);
};

/// A number that each path has of its own. CallTree::settle() adds those within it to its total.
struct Tally {
  /// In a saved profile.
  std::string_view key;
  std::int64_t Measures::*self;
  std::int64_t Measures::*total;
};

inline constexpr Tally tallies[] = {
    {"self_cpu_ns", &Measures::self_cpu, &Measures::total_cpu},
    {"self_bytes", &Measures::self_bytes, &Measures::total_bytes},
    {"self_live_bytes", &Measures::self_live_bytes, &Measures::total_live_bytes},
    {"self_allocations", &Measures::self_allocations, &Measures::total_allocations}};

}  // namespace zonetrace::profiles
