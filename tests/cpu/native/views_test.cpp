#include <gtest/gtest.h>

#include "cli/probe/views/cpu_views.hpp"
#include "cli/probe/views/monitor_views.hpp"
#include "cli/probe/views/row_stream.hpp"
#include "cpu/machines.hpp"

namespace zonetrace::cpu::test {
namespace {

using namespace cli::probe;

std::string joined_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(trim(line)).append("\n");
  return text;
}

Reading half_busy(const Info& info) {
  const Usage usage{.busy = 50, .user = 40, .kernel = 10, .idle = 50};
  Reading reading{.ts = 1'000'000'000, .usage = UsageSample{.total = usage}};
  for (const Cpu& cpu : info.cpus) {
    reading.usage->cpus.push_back({cpu.id, true, usage});
    reading.sensors.clocks.push_back({cpu.id, cpu.max_khz});
  }
  return reading;
}

TEST(CpuPage, ReadsAtAGlance) {
  FileMap files = phone();
  files["proc/cpuinfo"] += "Hardware : Chip\x7f[2J 1\n";
  for (int id = 0; id < 5; ++id)
    add_cache(files, id, 0, "2", "Unified", id < 4 ? "256K" : "1280K", std::to_string(id));
  EXPECT_EQ(cpu_page(detect_files(files), {.allowed = CpuList{0, 1}, .quota = 1.5}, {}),
            R"(Chip\x7f[2J 1 (arm64)
CPUs      5 CPUs on 5 cores
Classes   1 prime, 2 performance, 2 efficiency, by core design and maximum clock
Allowed   only CPUs 0-1; the cgroup's quota is the time of 1.5 CPUs

CLASS        CPUS  DESIGN          MIN      MAX
prime        4     Arm Cortex-X1   300 MHz  2.80 GHz
performance  2-3   Arm Cortex-A78  300 MHz  2.40 GHz
efficiency   0-1   Arm Cortex-A55  300 MHz  1.80 GHz

L2        1 x 1.25 MiB (CPU 4), 4 x 256 KiB (CPUs 0-3)
Features  fp asimd aes asimddp
BogoMIPS  38.40 (no measure of speed)
Unknown   capacity: sysfs has no cpu_capacity
)");
}

TEST(MonitorFrame, GroupsBarsByClass) {
  const Info info = detect_files(phone({{2, a55, 1800000}, {1, x1, 2800000}}));
  Reading reading = half_busy(info);
  reading.usage->cpus[1] = {1, false};
  reading.sensors.clocks[1].khz.reset();
  reading.sensors.clocks[2].capped_khz = 1400000;
  reading.sensors.temperatures = {{"BIG", 81}};
  reading.sensors.throttled = true;
  EXPECT_EQ(joined_lines(monitor_frame(info, reading, {53, 24})), R"(CPU
50% busy: # user 40%, = kernel 10%
THROTTLED, 81 °C at BIG

performance (Cortex-X1)  50% busy
2 [########==          ]  50%  2.80 GHz  cap 1.40 GHz

efficiency (Cortex-A55)  50% busy
0 [########==          ]  50%  1.80 GHz
1 [offline             ]    -
)");
}

TEST(MonitorFrame, FitsEveryScreen) {
  const Info info = detect_files(phone({{64, a76, 3000000}, {64, a76, 3000000}}));
  Reading reading = half_busy(info);
  for (const std::size_t width : {20, 79, 200}) {
    for (const std::size_t height : {0, 1, 10, 23, 200}) {
      const auto lines = monitor_frame(info, reading, {width, height});
      EXPECT_LE(lines.size(), std::max<std::size_t>(height, 1));
      for (const std::string& line : lines) EXPECT_LE(line.size(), width) << line;
    }
  }
  EXPECT_PRED2(contains, joined_lines(monitor_frame(info, reading, {159, 40})), "127 [");
}

TEST(MonitorFrame, ShowsWhatIsLeftWhereUsageIsDenied) {
  const Info info = detect_files(phone());
  Reading reading = half_busy(info);
  reading.usage.reset();
  reading.gaps = {{"usage", "/proc/stat: Permission denied"}};
  reading.process = ProcessSample{10, "game", TaskUsage{120, 100, 20}, {{11, "Render\x1b", {90, 80, 10}, 4}}};
  const std::string frame = joined_lines(monitor_frame(info, reading, {79, 30}));
  for (const char* part : {"2.80 GHz", "120.0%", "Render\\x1b", "4  prime", "usage unknown: /proc/stat"}) {
    EXPECT_PRED2(contains, frame, part);
  }
}

TEST(MonitorRows, HaveNullsWhileThereIsNoReading) {
  const Info info = detect_files(phone());
  Reading reading = half_busy(info);
  reading.usage->cpus[4].usage.reset();
  const Table rows = usage_table(info, reading);
  EXPECT_EQ(rows.at(0, "cpu"), Value());
  EXPECT_EQ(rows.at(0, "busy"), Value(50.0));
  EXPECT_EQ(rows.at(0, "steal"), Value());
  EXPECT_EQ(rows.at(5, "class"), Value("prime"));
  EXPECT_EQ(rows.at(5, "khz"), Value(2800000));
  EXPECT_EQ(rows.at(5, "busy"), Value());
}

std::string streamed(Format format, const std::vector<Table>& tables) {
  std::string text;
  const TextSink sink = [&](std::string_view piece) {
    text += piece;
    return Result<void>();
  };
  RowStream stream({format}, sink);
  for (const Table& table : tables) EXPECT_TRUE(stream.add(table));
  EXPECT_TRUE(stream.finish());
  return text;
}

TEST(MonitorRows, MakeOneDocumentInEachFormat) {
  TableBuilder builder({{"n"}});
  builder.add_row({1});
  const Table table = std::move(builder).finish();
  const std::pair<Format, const char*> cases[] = {{Format::csv, "n\n1\n1\n"},
                                                  {Format::json, "[\n{\"n\":1},\n{\"n\":1}\n]\n"},
                                                  {Format::jsonl, "{\"n\":1}\n{\"n\":1}\n"},
                                                  {Format::table, "N\n1\n\nN\n1\n"}};
  for (const auto& [format, expected] : cases) {
    EXPECT_EQ(streamed(format, {table, table}), expected);
  }
  EXPECT_EQ(streamed(Format::json, {}), "[]\n");
}

}  // namespace
}  // namespace zonetrace::cpu::test
