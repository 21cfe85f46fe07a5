#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/detect/fact_reader.hpp"
#include "runtime/cpu/words.hpp"

namespace zonetrace::cpu {
namespace {

using text::starts_with_any;

/// A zone named plain "soc" is a battery's state of charge, and Qualcomm's "cpu-hw-trip-0" a fixed limit.
bool is_cpu_zone(std::string_view type) {
  const std::string name = lower_case(type);
  if (contains(name, "trip")) return false;
  return contains(name, "cpu") || starts_with_any(name, {"x86_pkg_temp", "soc-thermal", "soc_thermal", "big",
                                                         "mid", "little", "cluster", "tsens_tz_sensor"});
}

bool slows_the_cpu(std::string_view cooling_type) {
  return starts_with_any(cooling_type, {"cpufreq", "thermal-cpufreq", "Processor", "intel_powerclamp",
                                        "idle-cpu", "thermal-idle", "cpu-isolate", "pause-cpu"});
}

/// The kernel asks for thousandths of a degree; older phones give tenths or whole degrees.
std::optional<double> celsius_of(std::int64_t reading) {
  constexpr double hottest = 150;
  const auto value = static_cast<double>(reading);
  const double celsius = std::abs(reading) >= 1500   ? value / 1000
                         : std::abs(value) > hottest ? value / 10
                                                     : value;
  // A sensor that is switched off reads 0, -40 or -273.
  return reading != 0 && celsius > -40 && celsius <= hottest ? std::optional(celsius) : std::nullopt;
}

class SysfsSensors {
 public:
  SysfsSensors(std::unique_ptr<Source> source, CpuList cpus)
      : source_(std::move(source)), cpus_(std::move(cpus)) {
    FactReader reader(*source_);
    find_hwmon_sensors(reader);
    find_thermal_devices(reader);
    events_counted_since_last(reader);
    discovery_gaps_ = reader.take_gaps();
  }

  SensorSample operator()() {
    FactReader reader(*source_);
    SensorSample sample;
    for (const int cpu : cpus_) sample.clocks.push_back(read_clock(reader, cpu));
    for (const auto& [path, name] : thermometers_) {
      const auto reading = reader.number("temperature", path, INT32_MIN, INT32_MAX);
      if (const auto celsius = reading ? celsius_of(*reading) : std::nullopt)
        sample.temperatures.push_back({name, *celsius});
    }
    sample.throttled = events_counted_since_last(reader);
    for (const std::string& path : cooling_states_) {
      const auto state = reader.number("throttled", path, -1, INT32_MAX);
      if (state) sample.throttled = sample.throttled == true || *state > 0;
    }
    const bool has_clock = std::any_of(sample.clocks.begin(), sample.clocks.end(),
                                       [](const CpuClock& clock) { return clock.khz; });
    for (const Gap& gap : discovery_gaps_) reader.note(gap.fact, gap.reason);
    reader.note("khz", "sysfs has no cpufreq/scaling_cur_freq");
    reader.note("temperature", "sysfs shows no sensor of the CPU");
    reader.note("throttled", "sysfs shows no cooling device or throttle count of the CPU");
    sample.gaps = reader.take_gaps();
    // One reading is enough: sensors of a cluster that is powered down fail, as do the clocks of offline
    // CPUs.
    std::erase_if(sample.gaps, [&](const Gap& gap) {
      if (gap.fact == "temperature") return !sample.temperatures.empty();
      return gap.fact == "throttled" ? sample.throttled.has_value() : has_clock;
    });
    return sample;
  }

 private:
  void find_hwmon_sensors(FactReader& reader) {
    for (const std::string& device : source_->list("sys/class/hwmon")) {
      const std::string folder = "sys/class/hwmon/" + device + "/";
      const std::string driver(reader.text("temperature", folder + "name").value_or(""));
      if (driver != "coretemp" && driver != "k10temp" && driver != "zenpower") continue;
      for (const std::string& file : source_->list(folder)) {
        if (!file.starts_with("temp") || !file.ends_with("_input")) continue;
        const std::string label = folder + file.substr(0, file.rfind('_')).append("_label");
        thermometers_.emplace(folder + file, reader.text("temperature", label).value_or(driver));
      }
    }
  }

  void find_thermal_devices(FactReader& reader) {
    for (const std::string& device : source_->list("sys/class/thermal")) {
      const std::string folder = "sys/class/thermal/" + device + "/";
      const bool zone = device.starts_with("thermal_zone");
      const std::string_view type =
          reader.text(zone ? "temperature" : "throttled", folder + "type").value_or("");
      if (zone && is_cpu_zone(type)) thermometers_.emplace(folder + "temp", type);
      if (!zone && slows_the_cpu(type)) cooling_states_.push_back(folder + "cur_state");
    }
  }

  static CpuClock read_clock(FactReader& reader, int cpu) {
    const auto khz = [&](const char* fact, const char* file) {
      return reader.number(fact, cpu_file(cpu, file), 1, khz_limit);
    };
    CpuClock clock{cpu, khz("khz", "cpufreq/scaling_cur_freq")};
    const auto cap = khz("capped_khz", "cpufreq/scaling_max_freq");
    if (!cap || khz("capped_khz", "cpufreq/cpuinfo_max_freq") <= cap) return clock;
    // Where the hardware's maximum includes boost, the highest step of the table is no cap.
    std::string_view steps =
        reader.text("capped_khz", cpu_file(cpu, "cpufreq/scaling_available_frequencies")).value_or("");
    bool held_back = steps.empty();
    while (!steps.empty()) held_back = parse_integer(take_word(steps), 1, khz_limit) > cap || held_back;
    if (held_back) clock.capped_khz = cap;
    return clock;
  }

  /// Intel CPUs throttle themselves, and the kernel only counts how often.
  std::optional<bool> events_counted_since_last(FactReader& reader) {
    std::optional<bool> rose;
    for (const int cpu : cpus_) {
      for (const char* file :
           {"thermal_throttle/core_throttle_count", "thermal_throttle/package_throttle_count"}) {
        const std::string path = cpu_file(cpu, file);
        const auto count = reader.number("throttled", path, 0, INT64_MAX);
        if (!count) continue;
        std::int64_t& last = throttle_counts_.try_emplace(path, *count).first->second;
        rose = std::exchange(last, *count) < *count || rose == true;
      }
    }
    return rose;
  }

  std::shared_ptr<Source> source_;
  CpuList cpus_;
  /// The sensors' names, by path.
  std::map<std::string, std::string> thermometers_;
  std::vector<std::string> cooling_states_;
  std::map<std::string, std::int64_t> throttle_counts_;
  std::vector<Gap> discovery_gaps_;
};

}  // namespace

SensorReader make_sysfs_sensors(std::unique_ptr<Source> source, CpuList cpus) {
  return SysfsSensors(std::move(source), std::move(cpus));
}

}  // namespace zonetrace::cpu
