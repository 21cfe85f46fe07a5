#pragma once

#include <optional>
#include <string>
#include <vector>

#include "zonetrace/counters.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::cli::probe {

/// The names in the lists of --counters: those of `stat -e`, the monitor's `system.*`, and `default` for the
/// usual ones. Throws Error.
std::vector<std::string> choose_logged_counters(const std::vector<std::string>& lists);

/// Samples counters into the `# zonetrace` lines that a trace takes them from.
class CounterLog {
 public:
  /// The kernel's two clocks that a program can read. Only `boot` goes on during a suspend.
  enum class Clock { mono, boot };

  /// Without a process to follow, the CPU's own counters get that as their reason. Throws Error.
  CounterLog(const std::vector<std::string>& names, std::optional<counters::Options> process, Clock clock);

  /// To be called each second if samples are further apart.
  void keep_up();
  /// A line for each value since the last call.
  std::string sample();
  /// The last lines, which say why any counter had no value at all.
  std::string finish() const;

 private:
  struct Logged {
    std::string name;
    bool has_values = false;
    std::string reason = "the recording was too short for a reading";
  };

  std::int64_t now() const;
  Logged* find(std::string_view name);
  void add(Logged& counter, std::int64_t ts, std::optional<int> cpu, double value, std::string_view unit);
  void sample_set(std::int64_t ts);
  void sample_usage(std::int64_t ts);
  void sample_sensors(std::int64_t ts);

  Clock clock_;
  std::vector<Logged> counters_;
  std::optional<counters::CounterSet> set_;
  std::optional<cpu::UsageSampler> usage_;
  std::optional<cpu::SensorSampler> sensors_;
  /// When the time that the next values are of began.
  std::int64_t set_since_ = 0;
  std::int64_t usage_since_ = 0;
  std::string lines_;
};

}  // namespace zonetrace::cli::probe
