#include "runtime/cpu/activity/windows.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

/// Instances are named "group,index"; sums have "_Total" for either.
std::optional<int> cpu_of_instance(std::string_view name, const ProcessorGroups& groups) {
  const auto group = parse_cpu_number(take_until(name, ','));
  const auto index = parse_cpu_number(name);
  return group && index ? groups.number(*group, *index) : std::nullopt;
}

}  // namespace

void begin_windows_times(int cpu_count, SystemTimes& times) {
  times.cpus.assign(cpu_count, {.present = true});
  times.has_irq = false;
  times.events = {.interrupts = {0, UINT32_MAX}};
}

void decode_processor_performance(std::string_view bytes, int first_cpu, SystemTimes& times) {
  for (std::size_t cpu = first_cpu; cpu < times.cpus.size() && bytes.size() >= processor_performance_size;
       ++cpu) {
    const auto time_at = [&](std::size_t offset) { return field_at<std::uint64_t>(bytes, offset); };
    // KernelTime includes IdleTime, as Microsoft documents for GetSystemTimes. Adding the two would show an
    // idle machine as half busy.
    const std::uint64_t idle = std::min(time_at(0), time_at(8));
    const std::uint64_t irq = time_at(24) + time_at(32);
    times.cpus[cpu] = {.present = true,
                       .online = true,
                       .user = time_at(16),
                       .kernel = time_at(8) - idle,
                       .idle = idle,
                       .irq = irq};
    if (irq != 0) times.has_irq = true;
    times.events.interrupts.value += field_at<std::uint32_t>(bytes, 40);
    bytes.remove_prefix(processor_performance_size);
  }
}

void decode_system_performance(std::string_view bytes, std::int64_t page_bytes, SystemTimes& times) {
  const auto count_at = [&](std::size_t offset) {
    return EventCount{field_at<std::uint32_t>(bytes, offset), UINT32_MAX};
  };
  const auto pages_at = [&](std::size_t offset) -> std::optional<std::int64_t> {
    const auto pages = field_at<std::uint32_t>(bytes, offset);
    return pages != 0 ? std::optional(pages * page_bytes) : std::nullopt;
  };
  times.events.read_bytes = {field_at<std::uint64_t>(bytes, 8)};
  times.events.written_bytes = {field_at<std::uint64_t>(bytes, 16)};
  times.levels.available_bytes = pages_at(44);
  times.levels.committed_bytes = pages_at(48);
  times.events.page_faults = count_at(60);
  times.events.context_switches = count_at(296);
  times.events.system_calls = count_at(308);
}

SensorSample windows_sensor_sample(const WindowsSensorValues& values, const ProcessorGroups& groups) {
  SensorSample sample;
  for (const ProcessorPower& power : values.power) {
    const bool capped = power.limit_khz && power.limit_khz < power.base_khz;
    sample.clocks.push_back(
        {static_cast<int>(sample.clocks.size()), std::nullopt, capped ? power.limit_khz : std::nullopt});
  }
  bool has_clock = false;
  for (const auto& [name, percent] : values.percent_performance) {
    const std::size_t cpu = cpu_of_instance(name, groups).value_or(cpu_limit);
    if (cpu >= values.power.size() || !values.power[cpu].base_khz || !(percent > 0 && percent < 10'000))
      continue;
    sample.clocks[cpu].khz = std::llround(static_cast<double>(*values.power[cpu].base_khz) * percent / 100);
    has_clock = true;
  }
  for (const auto& [name, kelvin] : values.zone_kelvin) {
    constexpr double freezing = 273.15;
    if (kelvin > freezing + 1 && kelvin < freezing + 150)
      sample.temperatures.push_back({name, kelvin - freezing});
  }
  for (const CounterInstance& limit : values.zone_passive_limit) {
    sample.throttled = sample.throttled == true || limit.value < 100;
  }
  if (!has_clock) sample.gaps.push_back({"khz", "the counter '% Processor Performance' gives no value"});
  if (sample.temperatures.empty()) sample.gaps.push_back({"temperature", "Windows shows no thermal zone"});
  if (!sample.throttled) sample.gaps.push_back({"throttled", "Windows shows no thermal zone"});
  return sample;
}

}  // namespace zonetrace::cpu
