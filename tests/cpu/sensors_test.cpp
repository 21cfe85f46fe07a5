#include <gtest/gtest.h>

#include "cpu/machines.hpp"
#include "cpu/windows_buffers.hpp"
#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/activity/windows.hpp"

namespace zonetrace::cpu::test {
namespace {

/// Files that the test goes on changing.
class ChangingSource final : public Source {
 public:
  explicit ChangingSource(const FileMap& files) : files_(files) {}
  FileContent read(const std::string& path) override {
    return files_.contains(path) ? FileContent{files_.at(path)} : FileContent{.error = ENOENT};
  }
  std::vector<std::string> list(const std::string& folder) override {
    return MemorySource(files_).list(folder);
  }

 private:
  const FileMap& files_;
};

SensorReader sensors_of(const FileMap& files) {
  return make_sysfs_sensors(std::make_unique<ChangingSource>(files), {0, 1, 2});
}

std::string temperatures_of(const SensorSample& sample) {
  std::string text;
  for (const Temperature& one : sample.temperatures)
    text += one.sensor + "=" + std::to_string(static_cast<int>(one.celsius * 10)) + " ";
  return text;
}

TEST(SysfsSensors, TellACapFromAMaximumThatIncludesBoost) {
  FileMap files = phone({{3, a76, 2800000}});
  files[cpu_file(0, "cpufreq/scaling_cur_freq")] = "1200000\n";
  files[cpu_file(0, "cpufreq/scaling_max_freq")] = "2800000\n";
  files[cpu_file(1, "cpufreq/scaling_max_freq")] = "1500000\n";
  files[cpu_file(2, "cpufreq/scaling_max_freq")] = "2000000\n";
  files[cpu_file(2, "cpufreq/scaling_available_frequencies")] = "2000000 1500000 \n";
  const SensorSample sample = sensors_of(files)();
  EXPECT_EQ(sample.clocks.at(0).khz, 1200000);
  EXPECT_FALSE(sample.clocks[1].khz);
  EXPECT_FALSE(sample.clocks[0].capped_khz);
  EXPECT_EQ(sample.clocks[1].capped_khz, 1500000);
  EXPECT_FALSE(sample.clocks[2].capped_khz);
}

TEST(SysfsSensors, ReadOnlyTheCpusThermometersInAnyUnit) {
  FileMap files = {{"sys/class/hwmon/hwmon0/name", "nvme\n"},
                   {"sys/class/hwmon/hwmon0/temp1_input", "99000\n"},
                   {"sys/class/hwmon/hwmon1/name", "k10temp\n"},
                   {"sys/class/hwmon/hwmon1/temp1_input", "61500\n"},
                   {"sys/class/hwmon/hwmon1/temp1_label", "Tctl\n"}};
  const std::pair<const char*, const char*> zones[] = {
      {"BIG", "72000"},           {"battery", "31000"},       {"soc", "88"},
      {"cpu-1-0", "455"},         {"tsens_tz_sensor3", "48"}, {"cpu-off", "-273000"},
      {"cpu-hw-trip-0", "105000"}};
  int number = 0;
  for (const auto& [type, temp] : zones) {
    const std::string folder = "sys/class/thermal/thermal_zone" + std::to_string(number++);
    files[folder + "/type"] = type;
    files[folder + "/temp"] = temp;
  }
  EXPECT_EQ(temperatures_of(sensors_of(files)()), "Tctl=615 BIG=720 cpu-1-0=455 tsens_tz_sensor3=480 ");
}

TEST(SysfsSensors, SeeThrottling) {
  const std::string count = cpu_file(1, "thermal_throttle/core_throttle_count");
  const std::string state = "sys/class/thermal/cooling_device1/cur_state";
  FileMap files = {{count, "40"},
                   {"sys/class/thermal/cooling_device0/type", "pwm-fan"},
                   {"sys/class/thermal/cooling_device0/cur_state", "3"},
                   {"sys/class/thermal/cooling_device1/type", "cpufreq-cpu4"},
                   {state, "0"}};
  const auto sensors = sensors_of(files);
  EXPECT_EQ(sensors().throttled, false) << "old events and fans do not count";
  files[count] = "41";
  EXPECT_EQ(sensors().throttled, true);
  EXPECT_EQ(sensors().throttled, false);
  files[state] = "2";
  EXPECT_EQ(sensors().throttled, true);
}

TEST(SysfsSensors, SayWhatIsMissing) {
  const FileMap nothing;
  const SensorSample sample = sensors_of(nothing)();
  EXPECT_FALSE(sample.throttled);
  for (const char* fact : {"khz", "temperature", "throttled"})
    EXPECT_NE(reason_for(sample.gaps, fact), "") << fact;
}

TEST(WindowsSensors, NeverPassCurrentMhzForLive) {
  ProcessorGroups groups;
  groups.cover(0, 1);
  groups.cover(1, 1);
  WindowsSensorValues values{.power = {decode_processor_power(power_record(2000, 2000, 2000), 0),
                                       decode_processor_power(power_record(2000, 2000, 800), 0)}};
  const SensorSample without_counters = windows_sensor_sample(values, groups);
  EXPECT_FALSE(without_counters.clocks.at(0).khz || without_counters.clocks[0].capped_khz);
  EXPECT_EQ(without_counters.clocks.at(1).capped_khz, 800000);
  EXPECT_NE(reason_for(without_counters.gaps, "khz"), "");

  values.percent_performance = {{"_Total", 90}, {"0,_Total", 90}, {"1,0", 175}, {"7,0", 50}};
  values.zone_kelvin = {{"TZ00", 323.2}, {"TZ01", 0}};
  values.zone_passive_limit = {{"TZ00", 60}};
  const SensorSample sample = windows_sensor_sample(values, groups);
  EXPECT_FALSE(sample.clocks[0].khz);
  EXPECT_EQ(sample.clocks[1].khz, 3500000);
  EXPECT_EQ(temperatures_of(sample), "TZ00=500 ");
  EXPECT_EQ(sample.throttled, true);
}

}  // namespace
}  // namespace zonetrace::cpu::test
