#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/device/heat.hpp"
#include "trace/analysis/rows_by_key.hpp"
#include "trace/analysis/why/diagnosis/diagnosis.hpp"

// Whether a thread ran longer because it had more to do, or because its core or its clock was slower.
namespace zonetrace::trace {

/// Sums over a thread's time on CPUs, in nanoseconds or weighted by them.
struct Running {
  double dur = 0;
  double on_little = 0;
  /// By the speed of the core against a big one's, both at their highest clocks.
  double by_core = 0;
  /// By the highest clock seen on the core.
  double by_top_khz = 0;
  /// The time for which the clock is known; that by the clock; and that by the clock's share of the highest.
  double clocked = 0;
  double by_khz = 0;
  double by_clock_share = 0;
  /// At a ceiling that had been lowered.
  double capped = 0;

  void add(const Running& other, double weight = 1);
};

/// How the extra running divides.
struct RunningExcess {
  Diagnosis diagnosis;
  double dur;
};

class CoreSpeeds {
 public:
  explicit CoreSpeeds(const Model& model);

  /// `khz` is 0 if the clock is unknown.
  Running measure(std::uint32_t cpu, std::uint32_t khz, Interval span) const;
  /// With nothing to compare with: that work on a big core at its highest clock, or less if it is `at_most`.
  static Running at_full_speed(const Running& own, double at_most);
  /// Largest first, and empty if it ran no longer than `usual`.
  std::vector<RunningExcess> excess(const Running& own, const Running& usual, double harmless_dur = 0) const;
  /// Whether such time has that diagnosis, where the running as a whole has it.
  static bool shows(Diagnosis diagnosis, const Running& part, const Running& usual);
  /// "ran for 15.5 ms on little cores at 1.80 GHz".
  std::string describe(const Running& running) const;
  /// Of running that was throttled: "; the clock's ceiling had been lowered; BIG reached 87 °C".
  std::string describe_cap(Interval span) const;
  /// When the floor of a clock last fell, if that was shortly before `ts` and none has been raised since.
  std::optional<Timestamp> boost_end_before(Timestamp ts) const;

 private:
  struct Core {
    bool is_little = false;
    double speed = 1;
    double top_khz = 0;
    /// The CPU under which its cluster's limits are logged.
    std::uint32_t limits_of = none;
  };

  const Model& model_;
  std::vector<Core> cores_;
  bool has_classes_ = false;
  RowsByKey ceilings_;
  RowsByKey floors_;
  Heat heat_;
};

}  // namespace zonetrace::trace
