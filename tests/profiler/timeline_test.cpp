#include <algorithm>

#include "profiler/support.hpp"
#include "runtime/profiler/marker_line.hpp"
#include "runtime/profiler/timeline.hpp"

namespace zonetrace::profiler_tests {

/// The names of a written timeline's zones, each followed by a space.
std::string zones_in(const std::filesystem::path& file) {
  const std::string json = read_file(file);
  constexpr std::string_view opening = R"("ph":"X","name":")";
  std::string names;
  for (std::size_t at = json.find(opening); at != std::string::npos; at = json.find(opening, at)) {
    at += opening.size();
    names += json.substr(at, json.find('"', at) - at) + " ";
  }
  return names;
}

TEST(Timeline, IsChromeJsonWithParentsFirst) {
  const zones::Timeline timeline = {
      {"main", 7, {{"child", 1500, 2000}, {"a\"b", 1500, 2000}, {"open", 5, 3000, true}}},
      {"idle", 8},
      {"GPU", 0, {{"pass", 1'000'000'001, 1'000'000'002}}}};
  EXPECT_EQ(zones::chrome_json(timeline, 3), R"({"displayTimeUnit":"ms","traceEvents":[
{"ph":"M","name":"thread_name","pid":3,"tid":7,"args":{"name":"main"}},
{"ph":"X","name":"open","pid":3,"tid":7,"ts":0.005,"dur":2.995,"args":{"open":true}},
{"ph":"X","name":"a\"b","pid":3,"tid":7,"ts":1.500,"dur":0.500},
{"ph":"X","name":"child","pid":3,"tid":7,"ts":1.500,"dur":0.500},
{"ph":"M","name":"thread_name","pid":3,"tid":1000000000,"args":{"name":"GPU"}},
{"ph":"X","name":"pass","pid":3,"tid":1000000000,"ts":1000000.001,"dur":0.001}
],"metadata":{"zonetrace":"# zonetrace fact: clock=mono\u000a"}}
)");
}

TEST(Timeline, SaysHowLongItsThreadsWaitedForACpu) {
  const zones::Timeline timeline = {{"main", 7, {{"frame", 5, 3000}}, profiles::CpuWait{4000, 900}}};
  EXPECT_NE(
      zones::chrome_json(timeline, 3, 3100)
          .find(R"(# zonetrace fact: cpu_waits=7 4000 900\u000a# zonetrace fact: cpu_time=3100\u000a")"),
      std::string::npos);
}

TEST(Timeline, KeepsTheNewestZonesOfLivingAndEndedThreads) {
  const Folder folder;
  Profiler p;
  EXPECT_FALSE(p.write_timeline(folder / "t.json"));
  EXPECT_FALSE(p.start_timeline(0));
  ASSERT_TRUE(p.start_timeline(3));
  p.enter("open");
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    const Zone zone(p, name);
    spin(1us);
  }
  std::thread([&] { one_call(p, "ended"); }).join();
  p.add_span("GPU", "frame;pass", Steady::now(), 1ms);
  p.stop_timeline();
  one_call(p, "late");
  ASSERT_TRUE(p.write_timeline(folder / "t.json"));
  EXPECT_EQ(zones_in(folder / "t.json"), "open c d e ended pass ");
  p.reset();
  ASSERT_TRUE(p.write_timeline(folder / "t.json"));
  EXPECT_EQ(zones_in(folder / "t.json"), "open ");
}

TEST(Timeline, IsOnTheSteadyClock) {
  const Folder folder;
  Profiler p({.mode = ZoneMode::sampled});
  ASSERT_TRUE(p.start_timeline());
  const auto microseconds = [] {
    return std::chrono::duration<double, std::micro>(Steady::now().time_since_epoch()).count();
  };
  const double before = microseconds();
  one_call(p, "zone");
  const double after = microseconds();
  ASSERT_TRUE(p.write_timeline(folder / "t.json"));
  const std::string json = read_file(folder / "t.json");
  const double start = std::stod(json.substr(json.find("\"ts\":") + 5));
  EXPECT_GE(start, before - 50);
  EXPECT_LE(start, after + 50);
}

TEST(Budget, WritesTheTimelineUpToItsNumberOfFiles) {
  const Folder folder;
  {
    Profiler p;
    EXPECT_FALSE(p.set_budget("frame", 0ms, folder / "slow.json"));
    ASSERT_TRUE(p.set_budget("frame", 1ms, folder / "slow.json", 2));
    ASSERT_TRUE(p.set_budget("load", 1h, folder / "never.json"));
    one_call(p, "load");
    for (const char* file : {"slow.json", "slow-2.json", "slow-2.json"}) {
      {
        const Zone frame(p, "frame");
        spin(1ms);
      }
      wait_until([&] { return std::filesystem::exists(folder / file); });
    }
    EXPECT_TRUE(has(p.explain(), "frame passed its budget of 1.00 ms 3 times; see "));
  }
  EXPECT_EQ(zones_in(folder / "slow.json"), "load frame ");
  EXPECT_FALSE(std::filesystem::exists(folder / "slow-3.json"));
  EXPECT_FALSE(std::filesystem::exists(folder / "never.json"));
}

TEST(Budget, AFileThatCannotBeWrittenIsExplained) {
  const Folder folder;
  Profiler p;
  ASSERT_TRUE(p.set_budget("frame", 1us, folder / "missing" / "slow.json"));
  p.enter("frame");
  spin(1us);
  p.leave();
  wait_until([&] { return has(p.explain(), "cannot write"); });
  EXPECT_TRUE(has(p.explain(), "slow.json"));
}

TEST(Markers, StayBalancedThroughStartStopAndStacks) {
  const Folder folder;
  Profiler p;
  EXPECT_FALSE(p.start_markers(folder / "missing" / "markers"));
  p.enter("before");
  ASSERT_TRUE(p.start_markers(folder / "markers"));
  p.enter("worker");
  ZoneStack stack(p, "job");
  p.switch_stack(&stack);
  p.enter("a");
  p.enter("two\nlines");
  p.switch_stack(nullptr);
  p.switch_stack(&stack);
  p.leave();
  p.leave();
  p.switch_stack(nullptr);
  p.stop_markers();
  one_call(p, "after");
  p.leave();
  p.leave();

  const std::string b = "B|" + std::to_string(zones::os::process_id()) + "|";
  const std::string e = "E|" + std::to_string(zones::os::process_id()) + "\n";
  const std::string job = b + "a\n" + b + "two lines\n" + e + e;
  EXPECT_EQ(read_file(folder / "markers"), b + "worker\n" + job + job + e);
}

TEST(Markers, CutALongNameBetweenCharacters) {
  std::string name;
  for (int i = 0; i < 1000; ++i) name += "\xc3\xa9";
  const zones::MarkerLine line('B', 1, name);
  EXPECT_LT(line.size, 1024U);
  EXPECT_TRUE(std::string_view(line.bytes.data(), line.size).ends_with("\xc3\xa9\n"));
}

}  // namespace zonetrace::profiler_tests
