#include "trace/record/clock_watch.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace zonetrace::record {
namespace {

TEST(ClockWatch, MarksFirstValuesAndChanges) {
  const std::filesystem::path root = testing::TempDir() + "clock-watch-" + std::to_string(getpid());
  const auto set = [&](const std::string& cpu, const char* text) {
    const auto folder = root / "sys/devices/system/cpu" / cpu / "cpufreq";
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "scaling_cur_freq") << text;
  };
  set("cpu0", "300000\n");
  set("cpu12", "2400000\n");
  set("cpu2", "<unknown>\n");
  set("cpuidle", "1\n");
  using Markers = std::vector<std::string>;

  ClockWatch watch(root);
  EXPECT_EQ(watch.changes(),
            (Markers{"cpu_frequency: state=300000 cpu_id=0", "cpu_frequency: state=2400000 cpu_id=12"}));
  EXPECT_EQ(watch.changes(), Markers{});
  set("cpu12", "600000\n");
  set("cpu0", "");  // it went offline
  EXPECT_EQ(watch.changes(), Markers{"cpu_frequency: state=600000 cpu_id=12"});
  std::filesystem::remove_all(root);
  EXPECT_EQ(ClockWatch(root).changes(), Markers{});
}

}  // namespace
}  // namespace zonetrace::record
