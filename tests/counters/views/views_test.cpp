#include "cli/probe/views/gpu_watch.hpp"
#include "cli/probe/views/stat_views.hpp"
#include "counters/fakes/kbase.hpp"

namespace zonetrace::counters::test {
namespace {

namespace probe = cli::probe;

TEST(StatPage, ShowsSpreadEstimatesAndEachReasonOnce) {
  probe::StatRows stats{.repeated = true};
  for (const double run : {1, 2, 3}) {
    const Reading readings[] = {
        {"cpu.time", Unit::nanoseconds, run * 1e6, 1},
        {"cpu.cycles", Unit::cycles, 2000, run == 2 ? 0.5 : 1},
        {"gpu.busy", Unit::percent, {}, 0, "off", "turn it on"},
        {"gpu.clock", Unit::hertz, run == 1 ? std::optional(8e8) : std::nullopt, 1, "off", "turn it on"}};
    stats.add_run(readings);
  }
  probe::Footnotes footnotes;
  EXPECT_EQ(stat_page(stats, footnotes, false), R"(NAME           MEAN  STDDEV      MIN      MAX
cpu.time    2.00 ms   50.0%  1.00 ms  3.00 ms
cpu.cycles    2,000    0.0%    2,000    2,000  estimated from 50% of the time
gpu.busy          -       -        -        -  unavailable [1]
gpu.clock   800 MHz       -  800 MHz  800 MHz  only in 1 run [1]

[1] off
    remedy: turn it on
)");
  EXPECT_EQ(*to_string(stat_table(stats).head(3), {Format::csv}),
            "name,value,unit,reason,remedy,share,runs,stddev,min,max\n"
            "cpu.time,2000000,ns,,,1,3,1000000,1000000,3000000\ncpu.cycles,2000,cycles,,,0.5,3,0,2000,2000\n"
            "gpu.busy,,%,off,turn it on,,0,,,\n");
}

TEST(Monitor, HasLinesAndColumnsForTheGpu) {
  FakeKernel kernel;
  EXPECT_FALSE(probe::GpuWatch::open(kernel.sources(), fake_now));
  FakeKbase gpu(kernel, 0x92020010, 11, 20);
  kernel.files["sys/class/misc/mali0/device/devfreq/gpu/cur_freq"] = "500000000\n";
  auto watch = probe::GpuWatch::open(kernel.sources(), fake_now);
  // Long enough to overflow, were it not read in between.
  for (int second = 0; second < 12; ++second) {
    gpu.run({{{gpu.fe, 6}, 400'000'000}, {{gpu.memory, 32}, 1 << 20}});
    watch->keep_up();
  }
  probe::Reading reading;
  watch->read(reading);
  const std::vector<std::string> lines = monitor_frame({}, reading, {.width = 39});
  EXPECT_EQ(std::vector(lines.end() - 3, lines.end()),
            (std::vector<std::string>{"GPU (Mali-G78)", "  [##########          ]  50%   500 MHz",
                                      "  reads 32 MiB/s, writes 0 B/s"}));
  const Table rows = usage_table({}, reading);
  EXPECT_EQ(rows.at(0, "gpu_busy").real(), 50);
  EXPECT_EQ(rows.at(0, "gpu_khz").integer(), 500'000);
  EXPECT_EQ(rows.at(0, "gpu_read_bytes").integer(), 32 << 20);
}

TEST(Monitor, SaysOnceWhyTheGpusFiguresAreMissing) {
  FakeKernel kernel;
  kernel.nodes["/dev/kgsl-3d0"] = [] { return -EBUSY; };
  auto watch = probe::GpuWatch::open(kernel.sources(), fake_now);
  fake_time += 1'000'000'000;
  probe::Reading reading;
  watch->read(reading);
  ASSERT_EQ(reading.gaps.size(), 1U);
  EXPECT_EQ(reading.gaps[0].fact, "gpu.busy, gpu.clock, gpu.read_bytes, gpu.write_bytes");
}

}  // namespace
}  // namespace zonetrace::counters::test
