#pragma once

#include <string>

#include "trace/analysis/device/readings.hpp"

namespace zonetrace::trace {

/// What the polls of meminfo, vmstat and the kernel's pressure stall information say of the device's memory.
class SystemMemory {
 public:
  explicit SystemMemory(const Model& model);

  /// The time between two polls, and for how much of it some thread was stalled for memory.
  struct Stall {
    Interval span;
    std::int64_t dur;
  };
  /// Those that lie wholly within `span`.
  std::vector<Stall> stalls_in(Interval span) const;

  /// "3.73 GiB of 7.2 GiB was available at the least". Each is empty if the trace does not tell.
  std::string describe_available(Interval span) const;
  /// "threads were stalled for memory for 120 ms of 2 s".
  std::string describe_stalls(Interval span) const;
  /// "1,200 pages were swapped in and 300 out".
  std::string describe_swapping(Interval span) const;

 private:
  Rows readings(std::string_view name) const;

  const Model& model_;
  DeviceReadings readings_;
};

}  // namespace zonetrace::trace
