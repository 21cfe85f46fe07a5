#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/cpu/activity/readers.hpp"
#include "runtime/cpu/detect/windows_records.hpp"

namespace zonetrace::cpu {

/// Times move on the clock interrupt, 64 times a second unless a program has asked for more.
constexpr std::chrono::microseconds longest_clock_tick(15'625);
constexpr std::size_t processor_performance_size = 48;

/// Starts a new reading of `cpu_count` CPUs.
void begin_windows_times(int cpu_count, SystemTimes& times);
/// Takes one group's SystemProcessorPerformanceInformation.
void decode_processor_performance(std::string_view bytes, int first_cpu, SystemTimes& times);
/// Takes SystemPerformanceInformation, of any version.
void decode_system_performance(std::string_view bytes, std::int64_t page_bytes, SystemTimes& times);

/// One instance of a PDH counter, such as "0,3" of "% Processor Performance".
struct CounterInstance {
  std::string name;
  double value = 0;
};

struct WindowsSensorValues {
  /// Indexed by CPU number.
  std::vector<ProcessorPower> power;
  std::vector<CounterInstance> percent_performance;
  std::vector<CounterInstance> zone_kelvin;
  /// 100 while a thermal zone asks for no slowing.
  std::vector<CounterInstance> zone_passive_limit;
};

SensorSample windows_sensor_sample(const WindowsSensorValues& values, const ProcessorGroups& groups);

}  // namespace zonetrace::cpu
