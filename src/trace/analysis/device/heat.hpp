#pragma once

#include <string>

#include "trace/analysis/device/readings.hpp"

namespace zonetrace::trace {

/// What the thermal zones and the cooling devices show.
class Heat {
 public:
  explicit Heat(const Model& model);

  /// A stretch in which a cooling device held a CPU's clock down.
  struct Cap {
    Interval span;
    /// The device's state is only an index, so this is the highest clock that was seen meanwhile.
    std::int64_t khz;
    std::string_view device;
  };
  /// Those that overlap `span`, in time order.
  std::span<const Cap> caps_in(std::uint32_t cpu, Interval span) const;
  bool has_caps() const { return !caps_.empty(); }

  struct Temperature {
    std::string_view zone;
    std::int64_t millidegrees;
  };
  /// The highest of each zone, the reading in force at the start included; hottest first.
  std::vector<Temperature> peaks_in(Interval span) const;
  /// "; BIG reached 87 °C", or nothing.
  std::string describe_hottest(Interval span) const;
  /// The cooling devices that were on at some time in `span`, of any kind.
  std::vector<std::string_view> cooling_in(Interval span) const;

 private:
  void find_caps();

  const Model& model_;
  DeviceReadings zones_;
  DeviceReadings cooling_;
  /// By CPU.
  std::map<std::uint32_t, std::vector<Cap>> caps_;
};

}  // namespace zonetrace::trace
