#include "counters/fakes/kgsl.hpp"

namespace zonetrace::counters::test {
namespace {

struct Adreno : testing::Test {
  void SetUp() override {
    if (sizeof(void*) != 8) GTEST_SKIP() << "the fake has the 64-bit layout";
  }
  void TearDown() override { EXPECT_EQ(gpu.slots.size(), 4U) << "only the kernel's own are held"; }
  std::string& sysfs(const std::string& name) { return kernel.files["sys/class/kgsl/kgsl-3d0/" + name]; }

  FakeKernel kernel;
  FakeKgsl gpu{kernel, 0x06050002};
  const FakeKgsl::Pair busy{0, 2}, always{0, 0};
};

TEST_F(Adreno, KnowsEachGeneration) {
  const struct {
    std::uint32_t chip;
    const char *name, *counts;
  } cases[] = {
      {0x05040001, "Adreno 540 (", "2, 3"},
      {0x06050002, "Adreno 650 (", "2, 3"},
      {0x07000200, "Adreno 702 (", "2, 3"},
      {0x07010000, "Adreno 710 (", "6, 3"},
      {0x07030001, "Adreno 730 (", "6, 3"},
      {0x43050A01, "Adreno 740 (", "6, 3"},
      {0x44050001, "Adreno 8xx (", "zonetrace knows no such counter of the Adreno 8xx (chip 0x44050001), 3"},
      {0x51000000, "Adreno (", "zonetrace has no table for the Adreno (chip 0x51000000), 3"}};
  for (const auto& c : cases) {
    gpu.chip = c.chip;
    EXPECT_TRUE(find_gpu(kernel.sources())->starts_with(c.name)) << c.name;
    CounterSet set = kernel.count({"gpu.cycles", "adreno.alwayson"});
    gpu.run({{busy, 2}, {{1, 6}, 6}, {{27, 0}, 3}});
    EXPECT_EQ(sampled(set), c.counts);
  }
  gpu.model = "Adreno999\x1b";
  EXPECT_EQ(find_gpu(kernel.sources()), "Adreno (Adreno999\\x1b, chip 0x51000000)");
  EXPECT_EQ(gpu.left_to_close, 0);
}

TEST_F(Adreno, SharesCountersThatHaveRunSinceBoot) {
  sysfs("gpu_available_frequencies") = "800000000 400000000 \n";
  CounterSet set = kernel.count({"gpu.read_bytes", "gpu.busy", "gpu.clock"});
  gpu.run({{{13, 34}, 1}, {{13, 35}, 2}, {busy, 200'000'000}, {always, 400'000'000}});
  EXPECT_EQ(sampled(set), "96, 25, 400000000");
  EXPECT_EQ(sampled(set), "0, what it is divided by was 0, what it is divided by was 0");
}

TEST_F(Adreno, AFullGroupCostsOnlyWhatDoesNotFit) {
  gpu.group_sizes[0] = 1;
  {
    CounterSet set = kernel.count({"gpu.cycles", "adreno.CP_ALWAYS_COUNT", "adreno.RBBM_ALWAYS_ON"});
    gpu.run({{busy, 5}, {{1, 1}, 7}});
    EXPECT_EQ(sampled(set), "5, all 1 counters of the command processor are taken, 7");
  }
  EXPECT_EQ(gpu.left_to_close, 0);
}

TEST_F(Adreno, HoldsNoPartOfAFormulaThatLacksAnother) {
  gpu.chip = 0x07030001;
  gpu.group_sizes[45] = 0;
  for (const std::uint32_t groups : {0x37, 0x2b}) {
    gpu.group_count = groups;
    CounterSet set = kernel.count({"gpu.vertices"});
    EXPECT_EQ(sampled(set),
              "this GPU or its driver has no counters for the primitive controller of the binning pipe");
    EXPECT_EQ(gpu.slots.size(), 4U);
  }
}

TEST_F(Adreno, ReadsMoreThanOneCallTakes) {
  std::vector<std::string> names;
  for (const Counter& counter : make_catalog(kernel.sources(), fake_now).counters) {
    if (counter.name.starts_with("adreno.")) names.push_back(counter.name);
  }
  CounterSet set = kernel.count(names);
  FakeKgsl::Pair last = gpu.slots.rbegin()->first;
  gpu.run({{last, 9}});
  EXPECT_GT(gpu.slots.size(), 200U);
  EXPECT_TRUE(sampled(set).ends_with(", 9"));
}

TEST_F(Adreno, WithTheSwitchOffSaysHowAndUsesSysfs) {
  gpu.switched_on = false;
  sysfs("gpuclk") = "585000000\n";
  sysfs("gpu_clock_stats") = "1000 2000 \n";
  CounterSet set = kernel.count({"gpu.cycles", "gpu.busy", "gpu.clock"});
  gpu.run({});
  sysfs("gpu_clock_stats") = "101000 202000 \n";
  EXPECT_EQ(sampled(set), "this kernel keeps the GPU's counters switched off, 30, 585000000");
  EXPECT_TRUE(cpu::contains(set.totals()[0].remedy, "echo 1 > /sys/class/kgsl/kgsl-3d0/perfcounter"));
  EXPECT_EQ(gpu.slots.size(), 4U);
}

TEST_F(Adreno, TakesNoLoadFromSysfsWhileTheGovernorIsOff) {
  sysfs("pwrscale") = "0\n";
  sysfs("gpu_clock_stats") = "1000 2000 \n";
  sysfs("gpu_available_frequencies") = "800000000 \n";
  {
    CounterSet set = kernel.count({"gpu.busy"});
    gpu.run({{busy, 200'000'000}});
    EXPECT_EQ(sampled(set), "25");
  }
  gpu.switched_on = false;
  EXPECT_EQ(kernel.count({"gpu.busy"}).totals()[0].reason,
            "KGSL keeps no busy time while its governor is off");
}

TEST_F(Adreno, ReadsTheOlderFilesOfLoad) {
  for (const auto& [file, text, load] :
       {std::tuple("gpu_busy_percentage", "37 %\n", "37"), std::tuple("gpubusy", " 250000 1000000\n", "25"),
        std::tuple("gpubusy", "      0       0\n", "the GPU has been off, so its driver has no figure")}) {
    sysfs(file) = text;
    CounterSet set = kernel.count({"gpu.busy"});
    gpu.run({});
    EXPECT_EQ(sampled(set), load);
    EXPECT_TRUE(cpu::contains(set.notes().at(0), "has power"));
  }
}

TEST_F(Adreno, ValuesThatFallAreAGapForAll) {
  CounterSet set = kernel.count({"gpu.cycles", "adreno.CP_ALWAYS_COUNT"});
  gpu.run({{busy, 100}, {always, 10}});
  EXPECT_EQ(sampled(set), "100, 10");
  gpu.slots[busy].value = gpu.slots[always].value = 0;
  gpu.run({{busy, 5}, {always, 50}});
  const std::string lost = "the GPU lost its counts, as it does when it powers down";
  EXPECT_EQ(sampled(set), lost + ", " + lost);
  EXPECT_EQ(shown(set.totals()), "200 (0.50), 20 (0.50)");
  gpu.run({{busy, 7}});
  EXPECT_EQ(sampled(set), "7, 0");
}

TEST_F(Adreno, APowerCycleIsAGapWhereTheDriverSavesNothing) {
  for (const auto& [chip, after] :
       {std::pair(0x06050002, "50"),
        std::pair(0x43050A01, "the GPU lost its counts, as it does when it powers down")}) {
    gpu.chip = chip;
    sysfs("reset_count") = "7\n";
    CounterSet set = kernel.count({"adreno.CP_ALWAYS_COUNT"});
    gpu.run({{always, 10}});
    EXPECT_EQ(sampled(set), "10");
    // The value has passed its old one again, so it does not show the loss.
    sysfs("reset_count") = "8\n";
    gpu.run({{always, 50}});
    EXPECT_EQ(sampled(set), after);
    gpu.run({{always, 3}});
    EXPECT_EQ(sampled(set), "3");
    EXPECT_TRUE(set.notes().empty());
  }
  kernel.files.clear();
  EXPECT_TRUE(cpu::contains(kernel.count({"gpu.cycles"}).notes().at(0), "may go unseen"));
}

TEST_F(Adreno, TriesAgainWhileTheFirmwareHoldsTheRegisters) {
  gpu.busy_reads = 3;
  CounterSet set = kernel.count({"gpu.cycles"});
  gpu.run({{busy, 5}});
  EXPECT_EQ(sampled(set), "5");
  gpu.busy_reads = 1000;
  EXPECT_EQ(sampled(set), "KGSL would not read it");
}

TEST_F(Adreno, ASilentZeroAndASwitchTurnedOffAreReasons) {
  CounterSet set = kernel.count({"gpu.cycles"});
  gpu.slots.erase(busy);
  EXPECT_EQ(sampled(set), "KGSL has taken its slot away");
  gpu.switched_on = false;
  EXPECT_EQ(sampled(set), "the GPU's perfcounter switch was turned off");
}

TEST_F(Adreno, ANodeThatIsRefusedStillShowsThatThereIsAGpu) {
  kernel.nodes["/dev/kgsl-3d0"] = [] { return -EACCES; };
  EXPECT_EQ(find_gpu(kernel.sources()), "");
  EXPECT_EQ(kernel.count({"gpu.cycles"}).totals()[0].reason, "cannot open /dev/kgsl-3d0: Permission denied");
}

TEST_F(Adreno, HoldsNothingAfterAnyFailure) {
  const auto work = [&] { gpu.run({{busy, 5}, {{13, 46}, 1}}); };
  fail_each_call(kernel, {"gpu.cycles", "gpu.write_bytes"}, work, {5, 32});
  gpu.chip = 0x43050A01;
  sysfs("reset_count") = "7\n";
  fail_each_call(kernel, {"adreno.CP_BUSY_CYCLES", "gpu.write_bytes"}, work, {5, 32});
}

}  // namespace
}  // namespace zonetrace::counters::test
