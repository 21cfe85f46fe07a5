// The first process of a QEMU aarch64 guest: the perf path on a real kernel and an emulated PMU.
// With -icount shift=1, each instruction takes two cycles. run.sh starts it.
#include <gtest/gtest.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "cli/probe/stat/known_loop.hpp"
#include "runtime/counters/live.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::counters::guest {
namespace {

constexpr double length = 20'000'000;

void loop() { cli::probe::run_known_loop(10'000'000); }

void expect_count(std::string_view name, std::optional<double> value, double expected,
                  double tolerance = 0.01) {
  std::printf("%.*s: %.0f for %.0f\n", static_cast<int>(name.size()), name.data(), value.value_or(-1),
              expected);
  EXPECT_NEAR(value.value_or(-1), expected, expected * tolerance) << name;
}

void expect_count(const Reading& reading, double expected, double tolerance = 0.01) {
  EXPECT_EQ(reading.reason, "");
  expect_count(reading.name, reading.value, expected, tolerance);
}

/// The probe's standard output.
std::string probe(std::vector<const char*> words, uid_t user = 0) {
  words.insert(words.begin(), {"/zonetrace-probe", "stat"});
  words.push_back(nullptr);
  std::fflush(stdout);
  if (fork() == 0) {
    if (std::freopen("/out", "w", stdout) != nullptr && setuid(user) == 0)
      execv(words[0], const_cast<char**>(words.data()));
    _exit(127);
  }
  int status = -1;
  wait(&status);
  std::string text;
  std::getline(std::ifstream("/out"), text, '\0');
  std::fputs(text.c_str(), stdout);
  EXPECT_EQ(status, 0);
  return text;
}

TEST(Pmu, CountsAKnownLoop) {
  CounterSet set = *CounterSet::open({"cpu.instructions", "cpu.cycles", "cpu.ipc", "arm.INST_RETIRED", "r11"},
                                     {.user_only = true});
  set.sample();
  loop();
  const auto got = set.sample();
  for (const int i : {0, 3}) expect_count(got[i], length);
  for (const int i : {1, 4}) expect_count(got[i], 2 * length);
  EXPECT_NEAR(got[2].value.value_or(0), 0.5, 0.005);
  EXPECT_EQ(got[0].share, 1);
  EXPECT_EQ(CounterSet::open({"cpu.cache_misses"})->totals()[0].reason,
            "the PMU armv8_pmuv3 has no such event");
}

TEST(Pmu, ScalesCountersThatTakeTurns) {
  std::vector<CounterSet> sets;
  sets.reserve(6);
  for (int i = 0; i < 6; ++i) sets.push_back(*CounterSet::open({"cpu.instructions", "cpu.cycles"}));
  for (CounterSet& set : sets) set.sample();
  for (int i = 0; i < 5; ++i) loop();
  const Reading got = sets[0].sample()[0];
  expect_count(got, 5 * length, 0.02);
  EXPECT_NEAR(got.share, 0.5, 0.15);
}

TEST(Pmu, FollowsNewThreadsAndSplitsOnePmuByClass) {
  const LiveSources live([]() -> const cpu::Info& {
    static const cpu::Info info{.cpus = {{.id = 0, .core_class = cpu::CoreClass::efficiency},
                                         {.id = 1, .core_class = cpu::CoreClass::prime}}};
    return info;
  });
  const std::string names[] = {"cpu.instructions", "cpu.instructions@efficiency", "cpu.instructions@prime"};
  CounterSet set = *live.open(names, {.scope = Scope::process, .user_only = true});
  for (const int number : {0, 1, 1}) {
    std::thread([number] {
      if (cpu::pin_thread({&number, 1})) loop();
    }).join();
  }
  const auto got = set.sample();
  expect_count(got[0], 3 * length);
  expect_count(got[1], length);
  expect_count(got[2], 2 * length);
}

TEST(Pmu, GivesAZoneItsInstructionsPerCycle) {
  for (int i = 0; i < 2; ++i) {
    ZT_ZONE_COUNTERS("loop");
    loop();
  }
  profiler().show();
  const PathStats zone = profiler().paths().at(0);
  expect_count("the zone's instructions", zone.counters.at(1).value, 2 * length);
  EXPECT_NEAR(zone.ipc.value_or(0), 0.5, 0.005);
}

TEST(Pmu, StatCountsACommandAsAnOrdinaryUser) {
  const std::vector<const char*> words = {"-e",           "instructions", "--format", "csv", "--columns",
                                          "value,remedy", "--",           "/init",    "loop"};
  std::ofstream("/proc/sys/kernel/perf_event_paranoid") << 3;
  EXPECT_NE(probe(words, 1000).find(",sudo sysctl kernel.perf_event_paranoid=2"), std::string::npos);
  std::ofstream("/proc/sys/kernel/perf_event_paranoid") << 2;
  const std::string rows = probe(words, 1000);
  expect_count("the command's instructions", std::stod(rows.substr(rows.find('\n'))), 5 * length);
  // perf would give 0 of these here, so they come from the system's own accounts.
  EXPECT_EQ(probe({"-e", "cs", "--format", "csv", "--columns", "unit,share", "--", "/init"}, 1000),
            "unit,share\ncount,1\n");
}

TEST(Pmu, PassesTheSelfTest) {
  EXPECT_NE(probe({"--self-test", "--format", "csv"}).find("cpu.instructions,ok,"), std::string::npos);
}

}  // namespace
}  // namespace zonetrace::counters::guest

int main(int argc, char** argv) {
  if (getpid() != 1) {
    for (int i = 0; i < 5; ++i) zonetrace::counters::guest::loop();
    return 0;
  }
  for (const auto& [folder, kind] : {std::pair("/proc", "proc"), std::pair("/sys", "sysfs")}) {
    mkdir(folder, 0755);
    mount(kind, folder, kind, 0, nullptr);
  }
  testing::InitGoogleTest(&argc, argv);
  std::puts(RUN_ALL_TESTS() == 0 ? "verdict: passed" : "verdict: failed");
  std::fflush(stdout);
  reboot(RB_POWER_OFF);
}
