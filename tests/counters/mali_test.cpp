#include "counters/fakes/kbase.hpp"

namespace zonetrace::counters::test {
namespace {

constexpr std::uint64_t t620 = 0x06200010, g71 = 0x60000000, g78 = 0x92020010, g710 = 0xa8620004,
                        g715 = 0xb8a20000, g1 = 0x0e080001f0000000;

/// Both interfaces: job-manager drivers that have only the one.
constexpr std::uint16_t only_vinstr = 20, only_prfcnt = 40;

const FakeMaliGpu::Counts frame = {
    {{FakeMaliGpu::fe, 6}, 1000}, {{FakeMaliGpu::core, 4}, 100}, {{FakeMaliGpu::memory, 32}, 10}};
const std::vector<std::string> frame_counters = {"gpu.cycles", "mali.frag_active", "gpu.read_bytes"};

TEST(Mali, CountsOnEveryDriverVersion) {
  const struct {
    std::uint64_t id;
    std::uint16_t major, minor;
    const char *name, *interface;
  } cases[] = {{g71, 10, 6, "Mali-G71", "vinstr"},          {g78, 11, 0, "Mali-G78", "vinstr"},
               {g78, 11, 35, "Mali-G78", "vinstr"},         {g78, 11, 38, "Mali-G78", "kinstr_prfcnt"},
               {g78, 11, 40, "Mali-G78", "kinstr_prfcnt"},  {g710, 1, 9, "Mali-G710", "vinstr"},
               {g710, 1, 16, "Mali-G710", "vinstr"},        {g710, 1, 18, "Mali-G710", "kinstr_prfcnt"},
               {g715, 1, 14, "Mali-G715", "kinstr_prfcnt"}, {g1, 1, 30, "Mali G1-Premium", "kinstr_prfcnt"}};
  for (const auto& c : cases) {
    FakeKernel kernel;
    FakeKbase gpu(kernel, c.id, c.major, c.minor);
    gpu.run(frame);
    const std::string title = *find_gpu(kernel.sources());
    SCOPED_TRACE(title);
    EXPECT_TRUE(title.starts_with(c.name));
    EXPECT_TRUE(title.ends_with(std::to_string(c.major) + "." + std::to_string(c.minor) + ")"));
    CounterSet set = kernel.count({"mali.L2_EXT_READ_BEATS", "gpu.read_bytes", "mali.FRAG_ACTIVE"});
    // More samples than a ring holds. Three cores count, and the hole between them does not.
    for (int i = 0; i < 34; ++i) {
      gpu.run(frame);
      ASSERT_EQ(sampled(set), "20, 320, 300");
    }
    EXPECT_EQ(gpu.interface_used, c.interface);
  }
}

TEST(Mali, KnowsTheFirstMidgardsGroupsOfBlocks) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, t620, 10, 2);
  gpu.layout = 4;
  gpu.core_groups = {0b1111, 0b110000};
  CounterSet set = kernel.count({"gpu.cycles", "mali.FRAG_ACTIVE", "mali.L2_ANY_LOOKUP"});
  gpu.run(frame);
  EXPECT_EQ(sampled(set), "1000, 600, 20");
}

TEST(Mali, WorksOutLoadsFromTheDevicesFacts) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g71, 11, only_vinstr);
  CounterSet set = kernel.count({"gpu.busy", "gpu.core_load", "gpu.fragment_load"});
  gpu.run({{{gpu.fe, 6}, 200'000'000}, {{gpu.core, 26}, 100'000'000}, {{gpu.fe, 10}, 20'000'000}});
  EXPECT_EQ(sampled(set), "25, 50, 10");
}

TEST(Mali, ReadsAPixelsClockInKilohertz) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g710, 1, 18);
  kernel.files["sys/class/misc/mali0/device/cur_freq"] = "848000\n";
  CounterSet set = kernel.count({"gpu.clock"});
  gpu.run({});
  EXPECT_EQ(sampled(set), "848000000");
}

TEST(Mali, StepsOverLargerItemsAndReadsLargeBlocks) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g1, 1, 30);
  gpu.item_padding = 16;
  gpu.values = 128;
  CounterSet set = kernel.count({"mali.ITER_TILER_ACTIVE", "gpu.fragments"});
  gpu.run({{{gpu.fe, 64}, std::uint64_t{1} << 33}, {{gpu.core, 69}, 1}});
  EXPECT_EQ(sampled(set), "8589934592, 12") << "fragments are counted in fours";
}

TEST(Mali, FallsBackToTheOtherInterfaceAndToASmallerRing) {
  for (const std::uint16_t major : {10, 11}) {
    FakeKernel kernel;
    FakeKbase gpu(kernel, g71, major, 38);
    gpu.has_prfcnt = false;
    gpu.most_buffers = 2;
    CounterSet set = kernel.count(frame_counters);
    gpu.run(frame);
    EXPECT_EQ(sampled(set), "1000, 300, 320");
    gpu.most_buffers = 0;
    EXPECT_TRUE(cpu::contains(kernel.count({"gpu.cycles"}).totals()[0].reason, "vinstr: set-up failed"));
  }
}

TEST(Mali, MapsTheRingWhateverTheNumberOfBlocks) {
  for (int cores = 1; cores <= 16; ++cores) {
    FakeKernel kernel;
    FakeKbase gpu(kernel, g71, 11, only_vinstr);
    gpu.core_groups = {(std::uint64_t{1} << cores) - 1};
    CounterSet set = kernel.count({"mali.FRAG_ACTIVE"});
    gpu.run(frame);
    EXPECT_EQ(sampled(set), std::to_string(100 * cores));
  }
}

TEST(Mali, SaysWhoMayCountWhereProfilingIsFiltered) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g710, 1, 18);
  gpu.filters_profiling = true;
  CounterSet set = kernel.count({"gpu.cycles"});
  EXPECT_PRED2(cpu::contains, set.totals()[0].reason, error_text(EACCES));
  EXPECT_PRED2(cpu::contains, set.totals()[0].remedy, "adb shell, or make the app debuggable");
}

TEST(Mali, ASaturatedValueIsAReason) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g78, 11, only_vinstr);
  CounterSet set = kernel.count({"gpu.cycles", "mali.FRAG_ACTIVE"});
  for (const bool collects : {false, true}) {
    for (int second = 0; second < 5; ++second) {
      gpu.run({{{gpu.fe, 6}, 1'000'000'000}, {{gpu.core, 4}, 1}});
      if (collects) set.collect();
    }
    EXPECT_EQ(sampled(set),
              collects ? "5000000000, 15" : "it overflowed: sample, or collect, at least once a second, 15");
  }
}

TEST(Mali, SurvivesAFullRingSilenceAndWildOffsets) {
  for (const std::uint16_t minor : {only_vinstr, only_prfcnt}) {
    FakeKernel kernel;
    FakeKbase gpu(kernel, g78, 11, minor);
    gpu.unread_samples = 32;
    gpu.signals = false;
    CounterSet set = kernel.count({"gpu.cycles"});
    gpu.run(frame);
    EXPECT_EQ(sampled(set), "1000");
    for (const bool stuck : {true, false}) {
      gpu.stuck = stuck;
      gpu.run(frame);
      EXPECT_EQ(sampled(set), "the Mali driver gave no sample in time");
    }
    EXPECT_EQ(shown(set.totals()), "3000");
    gpu.offset_error = 1 << 30;
    EXPECT_EQ(sampled(set), "the Mali driver's sample was malformed");
  }
}

TEST(Mali, DiscardsFaultyAndProtectedSamples) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, g78, 11, only_prfcnt);
  CounterSet set = kernel.count({"gpu.cycles"});
  gpu.sample_flags = 1 << 30;
  EXPECT_EQ(sampled(set), "the Mali driver marked its sample as faulty");
  gpu.sample_flags = 1;
  gpu.run(frame);
  EXPECT_EQ(sampled(set), "1000");
  gpu.block_state = 1 << 5;
  EXPECT_EQ(sampled(set), "the GPU worked on protected content, which is not counted");
}

TEST(Mali, SaysWhatItDoesNotKnow) {
  FakeKernel kernel;
  FakeKbase gpu(kernel, 0x0f000009f0000000, 1, 40);
  EXPECT_TRUE(kernel.count({"gpu.cycles"})
                  .totals()[0]
                  .reason.starts_with("zonetrace has no table for the Mali 15.9 ("));
  gpu.id = g78;
  EXPECT_TRUE(
      kernel.count({"mali.NO_SUCH"}).totals()[0].reason.starts_with("zonetrace knows no such counter"));
  for (gpu.bytes_cut_from_properties = 1; gpu.bytes_cut_from_properties < 50; ++gpu.bytes_cut_from_properties)
    EXPECT_TRUE(cpu::contains(kernel.count({"gpu.cycles"}).totals()[0].reason, "lacks the id, the cores"));
}

TEST(Mali, HoldsNothingAfterAnyFailure) {
  for (const auto& [major, minor] : {std::pair(10, 6), std::pair(11, 20), std::pair(11, 38)}) {
    FakeKernel kernel;
    FakeKbase gpu(kernel, g71, major, minor);
    fail_each_call(kernel, frame_counters, [&] { gpu.run(frame); }, {1000, 300, 320});
  }
}

}  // namespace
}  // namespace zonetrace::counters::test
