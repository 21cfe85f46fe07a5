#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "zonetrace/result.hpp"

namespace zonetrace {

namespace profiles {
struct Data;
}

/// What became of the time of a zone that opted in, its children included, summed over finished calls.
/// What the system does not tell is empty.
struct Causes {
  std::uint64_t calls = 0;
  std::chrono::nanoseconds on_cpu{};
  std::chrono::nanoseconds off_cpu{};
  /// The two parts of `off_cpu`.
  std::optional<std::chrono::nanoseconds> waiting_for_cpu, asleep;
  std::optional<std::uint64_t> voluntary_switches, involuntary_switches;
  std::optional<std::uint64_t> minor_faults, major_faults;
  std::optional<std::uint64_t> migrations;
};

/// One counter of a zone that opted in, its children included, summed over finished calls.
struct ZoneCount {
  std::string name;
  std::uint64_t calls = 0;
  /// Empty if it never got a turn on the hardware.
  std::optional<std::uint64_t> value;
  /// The part of the time for which it was really counted. Below 1, `value` is an estimate for all of it.
  double share = 0;
};

/// One zone, as reached through one chain of parents.
struct PathStats {
  /// "frame;physics". A semicolon within a name is a colon here.
  std::string path;
  std::string name;
  /// 0 for a zone with no parent.
  std::size_t depth = 0;
  /// Calls that are still open count here, and so does their time so far.
  std::uint64_t calls = 0;
  std::uint64_t open_calls = 0;
  std::chrono::nanoseconds total{};
  /// `total` less the totals of the children.
  std::chrono::nanoseconds self{};
  /// How often the sampler found this to be the innermost zone. If the interval changed during the run,
  /// each sample counts by the time that it stood for.
  std::uint64_t samples = 0;
  /// The times come from samples, not from the clock.
  bool estimated = false;
  /// Of the calls that were timed and have finished. Percentiles are right to 4%.
  std::optional<std::chrono::nanoseconds> min, p50, p90, p99, max;
  std::optional<Causes> causes;
  /// Those that the device lacks are left out, and explain() says why.
  std::vector<ZoneCount> counters;
  /// Instructions per cycle, if both were counted.
  std::optional<double> ipc;
};

/// What the number after each folded stack counts. Times are self times, rounded so that they add up.
enum class Weight {
  automatic,  ///< Samples if there are any, else milliseconds, or a finer unit if those would change the
              ///< shares.
  samples,
  milliseconds,
  microseconds,
  nanoseconds,
  calls,
};

/// What a profiler knew at one moment. It never changes, and copies are cheap.
class Profile {
 public:
  Profile();

  /// Every thread merged; each path is followed by its children, in the order of their first calls.
  std::vector<PathStats> paths() const;
  std::size_t path_count() const;
  /// The `count` paths with the most self time, largest first.
  std::vector<PathStats> hot_spots(std::size_t count) const;
  /// Wake-ups of the sampler, in a zone or not.
  std::uint64_t ticks() const;

  /// One profile for each thread, ZoneStack and track.
  std::vector<Profile> threads() const;
  /// Of a profile that holds one thread; else empty and 0.
  std::string thread_name() const;
  std::int64_t thread_id() const;

  /// Folded stacks, as flamegraph.pl and speedscope read them.
  std::string folded(Weight weight = Weight::automatic) const;
  Result<void> write_folded_to(const std::filesystem::path& file, Weight weight = Weight::automatic) const;

  /// Where the time lives and how far to trust that, in sentences, and then the tree of paths.
  std::string explain() const;
  /// Prints explain() on stdout.
  void show() const;

  /// All of the profile, as `zonetrace hotspots`, `diff` and `convert` read it.
  std::string json() const;
  Result<void> write_json(const std::filesystem::path& file) const;

  /// For zonetrace's own use.
  explicit Profile(profiles::Data data);
  const profiles::Data& data() const { return *data_; }

 private:
  std::shared_ptr<const profiles::Data> data_;
};

}  // namespace zonetrace
