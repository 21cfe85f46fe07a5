#pragma once

#include <string>

#include "cli/probe/views/monitor_views.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::cli::probe {

/// The GPU's part of the monitor's readings.
class GpuWatch {
 public:
  /// Empty if the sources show no sign of a GPU.
  static std::optional<GpuWatch> open(const counters::Sources& sources, counters::Clock now);

  /// To be called often between readings that are far apart.
  void keep_up();
  /// Sets `reading.gpu`, and adds a gap for each reason that something is missing.
  void read(Reading& reading);

 private:
  GpuWatch(std::string name, counters::CounterSet set, counters::Clock now);

  std::string name_;
  counters::CounterSet set_;
  counters::Clock now_;
  std::int64_t read_at_, collected_at_;
};

}  // namespace zonetrace::cli::probe
