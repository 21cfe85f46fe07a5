#include "trace/analysis/device/heat.hpp"

#include <fmt/core.h>

#include <set>

#include "trace/model/device_counters.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// Phones also make thermal zones of fixed limits and of the battery's current, voltage and charge.
bool measures_heat(std::string_view counter) {
  const auto zone = temperature_counters.part_in(counter);
  const auto has = [&](std::string_view word) { return contains(*zone, word); };
  return zone && zone != "soc" &&
         std::ranges::none_of(std::initializer_list<std::string_view>{"trip", "lmh", "ibat", "vbat", "bcl"},
                              has);
}

/// The kernel names a cluster's cooling device `cpufreq-cpuN` after its first CPU. Older ones say
/// `thermal-cpufreq-N`, where N counts the devices or, for some vendors, is a CPU
/// (drivers/thermal/cpu_cooling.c).
struct ClockCooler {
  std::string_view name;
  std::uint32_t number;
  bool is_cpu;
  Rows states;
};

std::vector<ClockCooler> clock_coolers(const DeviceReadings& cooling) {
  std::vector<ClockCooler> coolers;
  for (const auto& [counter, rows] : cooling) {
    const std::string_view name = cooling_counters.part_in(counter).value_or("");
    std::string_view rest = name;
    const bool is_cpu = skip_prefix(rest, "cpufreq-cpu");
    if (!is_cpu && !skip_prefix(rest, "thermal-cpufreq-")) continue;
    if (const auto number = to_integer<std::uint16_t>(rest)) coolers.push_back({name, *number, is_cpu, rows});
  }
  return coolers;
}

/// Each stretch in one state other than 0. The kernel logs a state again whenever it looks at a zone.
std::vector<Interval> stretches_on(const Model& m, Rows states) {
  std::vector<Interval> stretches;
  std::int64_t last = 0;
  for_each_value(m, states, {m.first_ts(), m.last_ts()}, [&](std::int64_t state, Interval part) {
    if (std::exchange(last, state) == state && state > 0 && stretches.back().to == part.from) {
      stretches.back().to = part.to;
    } else if (state > 0) {
      stretches.push_back(part);
    }
  });
  return stretches;
}

}  // namespace

Heat::Heat(const Model& model)
    : model_(model),
      zones_(device_readings(model, measures_heat)),
      cooling_(device_readings(
          model, [](std::string_view name) { return cooling_counters.part_in(name).has_value(); })) {
  find_caps();
}

void Heat::find_caps() {
  // The governor follows a new limit a little later.
  constexpr std::int64_t settling = 20'000'000;
  const std::vector<ClockCooler> coolers = clock_coolers(cooling_);
  if (coolers.empty()) return;
  std::set<std::uint32_t> clusters;
  for (const Cpu& cpu : model_.cpus) {
    if (cpu.cluster) clusters.insert(*cpu.cluster);
  }
  const bool numbers_are_cpus = std::ranges::any_of(
      coolers, [&](const ClockCooler& one) { return one.is_cpu || one.number >= clusters.size(); });
  const RowsByKey clocks = samples_by_cpu(model_, "cpufreq");
  for (const ClockCooler& cooler : coolers) {
    const auto named = std::ranges::find(model_.cpus, cooler.number, &Cpu::id);
    if (numbers_are_cpus && named == model_.cpus.end()) continue;
    const std::optional<std::uint32_t> cluster = numbers_are_cpus ? named->cluster : cooler.number;
    const std::vector<Interval> stretches = stretches_on(model_, cooler.states);
    for (const Cpu& cpu : model_.cpus) {
      // Where each CPU of a cluster has a device, they all say the same.
      if (!cluster || cpu.cluster != cluster || stretches.empty() || caps_.contains(cpu.id)) continue;
      std::vector<Cap>& caps = caps_[cpu.id];
      for (const Interval span : stretches) {
        std::int64_t highest = 0;
        for_each_value(model_, clocks[cpu.id], {span.from + std::min(settling, span.length() / 2), span.to},
                       [&](std::int64_t khz, Interval) { highest = std::max(highest, khz); });
        caps.push_back({span, highest, cooler.name});
      }
    }
  }
}

std::span<const Heat::Cap> Heat::caps_in(std::uint32_t cpu, Interval span) const {
  const auto found = caps_.find(cpu);
  if (found == caps_.end() || span.length() == 0) return {};
  const std::vector<Cap>& caps = found->second;
  return {std::ranges::partition_point(caps, [&](const Cap& cap) { return cap.span.to <= span.from; }),
          std::ranges::partition_point(caps, [&](const Cap& cap) { return cap.span.from < span.to; })};
}

std::vector<Heat::Temperature> Heat::peaks_in(Interval span) const {
  constexpr std::int64_t hottest_plausible = 150'000;
  std::vector<Temperature> peaks;
  for (const auto& [counter, rows] : zones_) {
    std::int64_t peak = 0;
    for (const RowId row : readings_in(model_, rows, span, true)) {
      const std::int64_t value = model_.counters.value[row];
      if (model_.counters.ts[row] < span.to && value <= hottest_plausible) peak = std::max(peak, value);
    }
    if (peak >= 1000) peaks.push_back({temperature_counters.part_in(counter).value_or(""), peak});
  }
  std::ranges::stable_sort(peaks, std::greater(), &Temperature::millidegrees);
  return peaks;
}

std::string Heat::describe_hottest(Interval span) const {
  const std::vector<Temperature> peaks = peaks_in(span);
  return peaks.empty()
             ? ""
             : fmt::format("; {} reached {} °C", peaks.front().zone, peaks.front().millidegrees / 1000);
}

std::vector<std::string_view> Heat::cooling_in(Interval span) const {
  std::vector<std::string_view> devices;
  for (const auto& [counter, rows] : cooling_) {
    const auto is_on = [&](RowId row) {
      return model_.counters.ts[row] < span.to && model_.counters.value[row] > 0;
    };
    if (std::ranges::any_of(readings_in(model_, rows, span, true), is_on))
      devices.push_back(cooling_counters.part_in(counter).value_or(""));
  }
  return devices;
}

}  // namespace zonetrace::trace
