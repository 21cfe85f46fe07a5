#include "counters/fakes/perf.hpp"

namespace zonetrace::counters::test {
namespace {

const cpu::Info& two_classes() {
  using enum cpu::CoreClass;
  static const cpu::Info info{.cpus = {{.id = 0, .core_class = efficiency},
                                       {.id = 1, .core_class = efficiency},
                                       {.id = 2, .core_class = performance}}};
  return info;
}

struct Perf : testing::Test {
  Perf() { kernel.cpu_info = two_classes; }
  void add_x86(std::size_t free = 7) {
    perf.add_pmu("cpu", "", {.type = 4, .cpus = {0, 1, 2}, .free = free});
  }
  void add_big_little() {
    kernel.is_arm = true;
    perf.add_pmu("armv8_cortex_a55", "0-1", {.type = 8, .cpus = {0, 1}, .events = {0x08, 0x11, 0x12}});
    perf.add_pmu("armv8_cortex_a78", "2",
                 {.type = 9, .cpus = {2}, .speed = 10, .events = {0x08, 0x11, 0x21, 0x37}});
  }

  FakeKernel kernel;
  FakePerf perf{kernel};
};

TEST_F(Perf, GivesIncreasesTotalsAndDerivedCounters) {
  add_x86();
  CounterSet set = kernel.count({"cycles", "Instructions", "cpu.ipc", "r1b", "task-clock", "cpu.clock"});
  perf.run(0, 1000);
  EXPECT_EQ(sampled(set), "1000, 2000, 2, 28000, 1000, 1000000000");
  EXPECT_EQ(sampled(set), "0, 0, what it is divided by was 0, 0, 0, what it is divided by was 0");
  perf.run(1, 500);
  set.collect();
  perf.run(1, 500);
  EXPECT_EQ(sampled(set), "1000, 2000, 2, 28000, 1000, 1000000000");
  EXPECT_EQ(shown(set.totals()), "2000, 4000, 2, 56000, 2000, 1000000000");
}

TEST_F(Perf, WithNoPmuHasSoftwareEventsAndAReason) {
  CounterSet set = kernel.count({"cpu.ipc", "cpu.page_faults"});
  perf.run(0, 10);
  EXPECT_EQ(sampled(set), "the kernel shows no PMU, as in most virtual machines, 20");
  EXPECT_FALSE(set.is_open(0));
  EXPECT_EQ(kernel.open_count(), 1U);
}

TEST_F(Perf, ScalesWhatTookTurnsAndKeepsARatiosPartsTogether) {
  add_x86(3);
  CounterSet set = kernel.count({"cpu.cycles", "cpu.branch_miss_rate", "cpu.instructions", "cpu.time"});
  EXPECT_EQ(kernel.open_count(), 5U);
  perf.run(0, 1000);
  EXPECT_EQ(sampled(set), "1000 (0.50), 100 (0.50), 2000 (0.50), 1000");
}

TEST_F(Perf, AGroupThatNeverRunsIsNotZero) {
  add_x86(1);
  CounterSet set = kernel.count({"cpu.ipc"});
  perf.run(0, 1000);
  EXPECT_TRUE(sampled(set).starts_with("it got no turn on the PMU"));
}

TEST_F(Perf, SplitsAGroupThatThePmuRefuses) {
  perf.add_pmu("cpu", "", {.type = 4, .cpus = {0}, .counters = 1, .free = 1});
  CounterSet set = kernel.count({"cpu.cycles", "cpu.instructions"});
  perf.run(0, 1000);
  EXPECT_EQ(sampled(set), "1000 (0.50), 2000 (0.50)");
}

TEST_F(Perf, AddsUpArmsPmusWithoutScalingEach) {
  add_big_little();
  CounterSet set = kernel.count({"cpu.cycles", "cpu.cycles@efficiency", "cpu.cycles@performance",
                                 "cpu.time@performance", "cpu.branches", "cpu.cycles@prime"});
  perf.run(0, 900);
  perf.run(2, 100);
  EXPECT_EQ(sampled(set), "34200, 16200, 18000, 100, 51100, this chip has no prime cores");
  perf.run(1, 100);
  EXPECT_EQ(sampled(set), "1800, 1800, 0, 0, 1900, this chip has no prime cores");
}

TEST_F(Perf, ScalesEachClassByItsOwnTime) {
  add_big_little();
  perf.pmus[0].free = 3;
  CounterSet set = kernel.count({"cpu.cycles@efficiency", "cpu.cycles@performance", "r1", "r2", "r3"});
  perf.run(0, 800);
  perf.run(2, 200);
  EXPECT_TRUE(sampled(set).starts_with("14400 (0.50), 36000, "));
}

TEST_F(Perf, DoesNotOpenAnArmEventThatWouldStayAtZero) {
  add_big_little();
  CounterSet set = kernel.count({"arm.ll_cache_miss_rd", "cpu.llc_misses@performance"});
  perf.run(2, 1);
  EXPECT_EQ(sampled(set), "the PMU armv8_cortex_a55 has no such event, 560");
  EXPECT_TRUE(set.totals()[0].remedy.ends_with("arm.LL_CACHE_MISS_RD@performance"));
}

TEST_F(Perf, OpensAnUnlistedRawCodeWithAWarning) {
  add_big_little();
  EXPECT_EQ(kernel.count({"r11", "r21", "rc0"}).notes(),
            std::vector<std::string>{"pmu.0x21 is not listed by armv8_cortex_a55, so it may stay at 0"});
}

TEST_F(Perf, GivesApplesCoresTheirFlagAndNotArmsNumbers) {
  kernel.is_arm = true;
  perf.add_pmu("apple_firestorm_pmu", "0-2", {.type = 8, .cpus = {0, 1, 2}, .refuses_guests = true});
  kernel.files["sys/bus/event_source/devices/apple_firestorm_pmu/events/cycles"] = "event=0x02\n";
  CounterSet set = kernel.count({"cpu.cycles", "arm.L1I_TLB_REFILL"});
  perf.run(0, 10);
  EXPECT_EQ(sampled(set), "10, the PMU apple_firestorm_pmu has no such event");
}

TEST_F(Perf, SplitsQualcommsOnePmuByCpu) {
  kernel.is_arm = true;
  perf.add_pmu("armv8_pmuv3", "0-2", {.type = 8, .cpus = {0, 1, 2}, .events = {0x08}});
  CounterSet set =
      kernel.count({"cpu.instructions", "cpu.instructions@efficiency", "cpu.instructions@performance"});
  for (const int cpu : {0, 1, 2}) perf.run(cpu, 100);
  EXPECT_EQ(sampled(set), "2700, 1800, 900");
}

TEST_F(Perf, CountsOnBothOfHybridIntelsPmus) {
  perf.add_pmu("cpu_core", "2", {.type = 4, .cpus = {2}, .speed = 10});
  perf.add_pmu("cpu_atom", "0-1", {.type = 10, .cpus = {0, 1}});
  CounterSet set = kernel.count({"cpu.cycles", "cpu.cycles@efficiency", "arm.BR_PRED"});
  perf.run(0, 300);
  perf.run(2, 100);
  EXPECT_EQ(sampled(set), "1300, 300, this is no Arm CPU");
}

TEST_F(Perf, PlainCountsAddUpAcrossWholeAndSpoiltIntervals) {
  CounterSet set = kernel.count({"cpu.time", "cpu.page_faults"});
  const std::string unread = "the kernel would not read it, the kernel would not read it";
  const std::pair<bool, std::string> intervals[] = {{false, "100, 200"}, {false, "100, 200"},
                                                    {true, unread},      {false, unread},
                                                    {false, "100, 200"}, {false, "100, 200"}};
  for (const auto& [fails, expected] : intervals) {
    perf.reads_nothing = fails;
    perf.run(0, 100);
    EXPECT_EQ(sampled(set), expected);
  }
  EXPECT_EQ(shown(set.totals()), "600, 1200");
}

TEST_F(Perf, OpensAGroupAgainIfANewThreadInheritedHalfOfIt) {
  perf.groups_to_tear = 2;
  CounterSet set = kernel.count({"cpu.time", "cpu.page_faults"}, {Scope::process});
  perf.run(0, 100);
  EXPECT_EQ(sampled(set), "100, 200");
  EXPECT_EQ(kernel.open_count(), 2U);
}

TEST_F(Perf, CountsEveryThreadThatIsLeftEvenOnOldKernels) {
  add_x86();
  for (const char* tid : {"7", "8", "9"}) kernel.files["proc/7/task/" + std::string(tid) + "/stat"];
  perf.ended_thread = 8;
  for (const bool inherits_groups : {true, false}) {
    perf.inherits_groups = inherits_groups;
    CounterSet set = kernel.count({"cpu.cycles", "cpu.instructions"}, {Scope::process, 7});
    perf.run(0, 100, 7);
    perf.run(1, 10, 9);
    EXPECT_EQ(sampled(set), "110, 220");
  }
}

TEST_F(Perf, CountsACommandFromItsExec) {
  CounterSet set = kernel.count({"cpu.time"}, {Scope::command, 7});
  perf.run(0, 100, 7);
  perf.exec();
  perf.run(0, 5, 7);
  EXPECT_EQ(sampled(set), "5");
}

TEST_F(Perf, AReadThatFailsSpoilsTwoSamplesButNotTheTotal) {
  CounterSet set = kernel.count({"cpu.time"});
  for (const bool fails : {true, false}) {
    perf.reads_nothing = fails;
    perf.run(0, 10);
    EXPECT_EQ(sampled(set), "the kernel would not read it");
  }
  perf.run(0, 10);
  EXPECT_EQ(sampled(set), "10");
  EXPECT_EQ(shown(set.totals()), "30");
}

TEST_F(Perf, LeavesOutTheKernelWhereItMustAndSaysSo) {
  perf.paranoid = 2;
  CounterSet set = kernel.count({"cpu.time", "cpu.context_switches"});
  perf.run(0, 10);
  EXPECT_EQ(sampled(set), "10, it happens in the kernel, whose work may not be counted");
  ASSERT_EQ(set.notes().size(), 1U);
  EXPECT_TRUE(set.notes()[0].ends_with("sudo sysctl kernel.perf_event_paranoid=1"));
}

TEST_F(Perf, GivesTheRemedyForEachRefusal) {
  const struct {
    int error;
    bool android;
    const char* level;
    const char* remedy;
  } cases[] = {{EACCES, false, "3", "sysctl kernel.perf_event_paranoid=2"},
               {EPERM, false, "2", "--cap-add PERFMON"},
               {EBUSY, false, "2", "stop the other profiler"},
               {EMFILE, false, "2", "ulimit -n"},
               {EACCES, true, "3", "setprop security.perf_harden 0"},
               {EACCES, true, "-1", "run-as"}};
  for (const auto& c : cases) {
    perf.refusal = c.error;
    kernel.files["proc/sys/kernel/perf_event_paranoid"] = c.level;
    if (c.android) kernel.files["system/bin/linker64"];
    EXPECT_TRUE(cpu::contains(kernel.count({"cpu.time"}).totals()[0].remedy, c.remedy)) << c.remedy;
  }
}

TEST_F(Perf, KeepsWhatFitsUnderTheLimitOfFiles) {
  add_big_little();
  perf.file_limit = 3;
  CounterSet set = kernel.count({"cpu.cycles", "cpu.instructions"});
  perf.run(2, 1);
  EXPECT_TRUE(sampled(set).starts_with("180, too many files are open"));
  EXPECT_EQ(kernel.open_count(), 2U);
}

TEST_F(Perf, HoldsNothingAfterAnyFailure) {
  add_big_little();
  fail_each_call(kernel, {"cpu.cycles", "cpu.ipc", "cpu.time"}, [&] { perf.run(2, 10); }, {1800, 0.5, 10});
}

TEST_F(Perf, ListsWhatThereIsAndWhyNotTheRest) {
  add_big_little();
  const Catalog catalog = make_catalog(kernel.sources(), fake_now);
  EXPECT_EQ(catalog.providers[0].device, "PMU armv8_cortex_a55 on CPUs 0-1, armv8_cortex_a78 on CPU 2");
  EXPECT_EQ(catalog.find("CPU.IPC")->formula, "cpu.instructions / cpu.cycles");
  EXPECT_TRUE(catalog.find("arm.INST_RETIRED")->available());
  EXPECT_FALSE(catalog.find("arm.BR_PRED")->available());
  EXPECT_TRUE(
      cpu::contains(catalog.find("gpu.cycles")->reason, "no Adreno driver (/dev/kgsl-3d0); no Mali driver"));
  EXPECT_EQ(find_gpu(kernel.sources()), std::nullopt);
}

}  // namespace
}  // namespace zonetrace::counters::test
