#include <gtest/gtest.h>

#include <string>

#include "support.hpp"

namespace zonetrace::test {
namespace {

/// Clocks are in MHz, and 0 where the cluster logs none.
struct Cluster {
  int cpus;
  int ceiling;
  int seen;
};

Script phone_with(const std::vector<Cluster>& clusters) {
  Script s;
  int first = 0;
  for (const auto& [cpus, ceiling, seen] : clusters) {
    s.at((first + 1) * 10 * ms);
    if (ceiling != 0) {
      s.log(9, "cpu_frequency_limits: min=300000 max=" + std::to_string(ceiling * 1000) +
                   " cpu_id=" + std::to_string(first));
    }
    for (const int end = first + cpus; first < end; ++first) {
      const std::string cpu = " cpu_id=" + std::to_string(first);
      s.log(9, seen == 0 ? "cpu_idle: state=0" + cpu
                         : "cpu_frequency: state=" + std::to_string(seen * 1000) + cpu);
    }
  }
  return s;
}

/// A letter for each CPU: little, big, prime or a dash.
std::string class_letters(const Script& s) {
  return ask(s,
             "select group_concat(case class when 'efficiency' then 'l' when 'performance' then 'b' "
             "when 'prime' then 'p' else '-' end, '') from cpu");
}

TEST(CoreClasses, ComeFromCeilingsOnlyWhereHeatCannotHaveMisled) {
  struct Case {
    std::string_view why;
    std::vector<Cluster> clusters;
    std::string_view expected;
  };
  const Case cases[] = {
      {"the big cores idled", {{4, 1804, 1804}, {3, 2419, 710}, {1, 2841, 844}}, "llllbbbp"},
      {"MediaTek's six and two", {{6, 2000, 500}, {2, 2200, 725}}, "llllllbb"},
      {"four clusters, not in order",
       {{2, 2265, 364}, {3, 3148, 499}, {2, 2956, 614}, {1, 3302, 480}},
       "llbbbbbb"},
      {"clocks alone", {{4, 0, 1804}, {3, 0, 2419}, {1, 0, 2841}}, "--------"},
      {"only the big ones log limits", {{4, 0, 1804}, {3, 2419, 710}, {1, 2841, 844}}, "--------"},
      {"one ran above the first's ceiling", {{4, 1804, 691}, {3, 0, 2419}, {1, 0, 844}}, "llllbbb-"},
      {"the prime core is hot", {{4, 1804, 691}, {3, 2419, 710}, {1, 2000, 844}}, "llllbbbb"},
      {"the big cores are hot", {{4, 1804, 691}, {3, 1862, 710}, {1, 2841, 844}}, "llll---b"},
      {"all are hotter than the little ones", {{4, 1804, 691}, {3, 1478, 710}, {1, 1401, 844}}, "--------"},
      {"the ceiling fell after a higher clock", {{4, 1804, 691}, {4, 1200, 2419}}, "llllbbbb"},
      {"the big cores come first", {{4, 2301, 900}, {4, 1800, 400}}, "--------"},
      {"alike", {{4, 2002, 442}, {4, 2002, 546}}, "--------"},
      {"a clock for each core", {{1, 1200, 800}, {1, 4000, 900}, {1, 4000, 1000}}, "---"},
      {"no clock changed", {{4, 1804, 0}, {3, 2419, 0}, {1, 2841, 0}}, "llllbbbp"},
      {"a silent cluster may hide among six", {{4, 1803, 0}, {2, 0, 0}, {2, 2802, 500}}, "--------"},
  };
  for (const auto& c : cases) EXPECT_EQ(class_letters(phone_with(c.clusters)), c.expected) << c.why;
}

TEST(CoreClasses, ComeFromCapacitiesIfEveryClusterHasOne) {
  Script s = phone_with({{2, 0, 1800}, {2, 0, 500}});
  s.log(9, "sched_cpu_util: cpu=1 nr_running=0 capacity_curr=90 capacity=150 capacity_orig=160 online=1");
  EXPECT_EQ(class_letters(s), "----");
  s.log(9, "sched_cpu_util_cfs: cpu=2 idle_cpu=1 exit_lat=0 capacity=1000 capacity_orig=1024 task_fits=1");
  EXPECT_EQ(class_letters(s), "llbb");
  EXPECT_EQ(ask(s, "select capacity from cpu"), "160; 160; 1024; 1024");
}

TEST(CoreClasses, ComeFromTheNamesOfQualcommsClocks) {
  const auto change = [](Script& s, const std::string& clock, int first) {
    const std::string khz = std::to_string(600000 + first * 1000);
    s.at((first + 1) * 10 * ms).log(9, "clock_set_rate: " + clock + " state=" + khz + "000 cpu_id=0");
    for (const int cpu : {first, first + 1})
      s.log(9, "cpu_frequency: state=" + khz + " cpu_id=" + std::to_string(cpu));
  };
  Script s;
  change(s, "perfcl_clk", 0);
  change(s, "perfpcl_clk", 2);
  EXPECT_EQ(class_letters(s), "----") << "neither is the little one";
  change(s, "pwrcl_clk", 4);
  EXPECT_EQ(class_letters(s), "bbppll");
}

TEST(CoreClasses, StatedFactsCountOverCeilings) {
  Script s = phone_with({{2, 1000, 500}, {2, 2000, 600}});
  for (const char* cpu : {"0", "1", "2", "3"})
    s.line(std::string("# zonetrace cpu: max_khz=2000000 cpu=") + cpu);
  EXPECT_EQ(class_letters(s), "----");
}

TEST(CoreClasses, ComeFromCeilingsWhereOnlyClustersAreStatedUnlessTheTraceIsACut) {
  Script s = phone_with({{2, 1000, 500}, {2, 2000, 600}});
  for (const char* cpu : {"0 cluster=0", "1 cluster=0", "2 cluster=1", "3 cluster=1"})
    s.line(std::string("# zonetrace cpu: cpu=") + cpu);
  EXPECT_EQ(class_letters(s), "llbb");
  s.line("# zonetrace fact: cut=--to 99");
  EXPECT_EQ(class_letters(s), "----");
}

TEST(CoreClasses, ABoostIsACounter) {
  Script s;
  s.at(1 * ms).log(9, "cpu_frequency_limits: min=1324800 max=1804800 cpu_id=4");
  EXPECT_EQ(ask(s, "select name, value, cpu, unit from counter"),
            "cpu_max_frequency_limit,1804800,4,kHz; cpu_min_frequency_limit,1324800,4,kHz");
}

}  // namespace
}  // namespace zonetrace::test
