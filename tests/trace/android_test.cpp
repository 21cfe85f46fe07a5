#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

Script& slice(Script& s, int tid, const std::string& name, std::int64_t from_ms, std::int64_t to_ms) {
  return s.at(from_ms * ms).mark(tid, "B|5|" + name).at(to_ms * ms).mark(tid, "E");
}

TEST(Frames, JoinTheUiThreadAndTheRenderThread) {
  Script by_id;
  slice(by_id, 5, "Choreographer#doFrame 71", 0, 4);
  slice(by_id, 5, "Choreographer#doFrame - resynced to 72 in 1.5ms", 5, 6);
  slice(by_id, 5, "Choreographer#doFrame 72", 16, 18);
  slice(by_id, 6, "DrawFrames 71", 17, 30);
  EXPECT_EQ(ask(by_id, "select id, dur / 1000000, missed, pid from frame"), "0,30,1,5; 1,2,0,5");

  Script by_order;
  slice(by_order, 5, "Choreographer#doFrame", 0, 4);
  slice(by_order, 6, "DrawFrame", 3, 9);
  slice(by_order, 6, "DrawFrame", 20, 25);
  by_order.at(40 * ms).mark(5, "B|5|Choreographer#doFrame").mark(5, "B|5|performTraversals");
  EXPECT_EQ(ask(by_order, "select dur / 1000000, missed from frame"), "9,0; NULL,NULL");
}

TEST(Frames, AreHeldToTheRefreshPeriodOfTheirTime) {
  Script s;
  std::int64_t now = 0;
  for (int i = 0; i < 80; ++i) {
    s.at(now + (i % 3) * 150'000).mark(9, "C|9|VSYNC-app|" + std::to_string(i % 2));
    if (i % 40 == 20) s.mark(5, "B|5|performTraversals").at(now + 10 * ms).mark(5, "E");
    now += i < 40 ? 16'666'667 : 8'333'333;
  }
  EXPECT_EQ(ask(s, "select budget, missed from frame"), "16666667,0; 8333333,1");
}

TEST(Frames, MayBeAnyRepeatingZone) {
  Script s;
  for (std::int64_t i = 0; i < 5; ++i)
    slice(s, 5, "tick " + std::to_string(i), i * 20, i * 20 + (i == 3 ? 19 : 2));
  const Trace trace = load(s);
  EXPECT_EQ(rows_of(trace.frames({.names = {"tick"}, .from = "+50ms"}), {"id", "budget", "missed"}),
            "3,16666667,1; 4,16666667,0")
      << "a steady 50 frames a second is no refresh rate";
  EXPECT_EQ(rows_of(trace.frames({.names = {"tick"}}, 5 * ms), {"missed"}), "0; 0; 0; 1; 0");
  EXPECT_NE(trace.frames()->notes().at(0).find("--name"), std::string::npos);
}

std::string with_app(Script s, const std::vector<std::string>& steps) {
  std::int64_t at = 20;
  for (const std::string& step : steps) {
    s.line("org.ex.app-5 (5) [001] .... 0.0" + std::to_string(at) + "000: tracing_mark_write: B|5|" + step);
    s.line("org.ex.app-5 (5) [001] .... 0.0" + std::to_string(at += 10) + "000: tracing_mark_write: E");
  }
  return s;
}

TEST(Startups, AreReadInEveryAndroidsMarkers) {
  constexpr std::string_view starts = "select ts / 1000000, dur / 1000000, package, type, pid from startup";
  Script old;
  old.at(10 * ms).mark(1, "S|1|launching: org.ex.app|0").at(90 * ms).mark(1, "F|1|launching: org.ex.app|0");
  EXPECT_EQ(ask(with_app(old, {"bindApplication", "activityStart", "activityResume"}), starts),
            "10,80,org.ex.app,cold,5");
  EXPECT_EQ(ask(with_app(old, {"activityStart", "activityResume"}), starts), "10,80,org.ex.app,warm,5");
  EXPECT_EQ(ask(with_app(old, {"activityResume"}), starts), "10,80,org.ex.app,hot,5");
  EXPECT_EQ(ask(old, starts), "10,80,org.ex.app,NULL,NULL");

  Script with_intent = old;
  with_intent.at(4 * ms).mark(1, "B|1|MetricsLogger:launchObserverNotifyIntentStarted").mark(1, "E");
  EXPECT_EQ(ask(with_intent, starts), "4,86,org.ex.app,NULL,NULL");

  const auto numbered = [&](const std::string& outcome) {
    Script s = old;
    s.at(2 * ms).mark(1, "S|1|launchingActivity#3|0").at(90 * ms).mark(1, "F|1|launchingActivity#3|0");
    return with_app(s.mark(1, "I|1|launchingActivity#3:" + outcome + ":org.ex.app"), {"activityResume"});
  };
  EXPECT_EQ(ask(numbered("completed-cold"), starts), "2,88,org.ex.app,cold,5");
  EXPECT_EQ(ask(numbered("completed-same-process"), starts), "");
  EXPECT_EQ(ask(numbered("completed"), "select name, dur / 1000000 from startup_phase"),
            "before the app,18; activityResume,10; until shown,60");
}

constexpr std::string_view findings = "select kind, cost / 1000000 from finding";

TEST(Findings, TheExampleHasASlowFrameWhoseWaitForACpuIsNotToldAgain) {
  EXPECT_EQ(ask(load_example(), findings), "main_thread_io,14");
}

TEST(Findings, ACapCostsTheTimeThatFullSpeedWouldHaveSaved) {
  Script s;
  s.log(0, "cpu_frequency_limits: min=300 max=2000 cpu_id=0").switch_to(0, "R", 5).at(10 * ms);
  s.log(5, "cpu_frequency_limits: min=300 max=500 cpu_id=0")
      .at(50 * ms)
      .switch_to(5, "S", 0)
      .at(90 * ms)
      .log(0, "tick:");
  EXPECT_EQ(ask(s, findings), "capped_frequency,30");
}

TEST(Findings, AnUrgentThreadThatWaitsForAStarvedOneIsAnInversion) {
  const auto recording = [](const std::string& priority) {
    Script s;
    s.log(0, "sched_switch: a:0 [120] R ==> t5:5 [" + priority + "]")
        .mark(5, "B|5|mix")
        .switch_to(5, "S", 6)
        .at(1 * ms);
    s.switch_to(6, "R+", 7)
        .at(4 * ms)
        .switch_to(7, "S", 6)
        .switch_to(6, "R+", 7)
        .at(7 * ms)
        .switch_to(7, "S", 6)
        .wake(6, 5);
    return std::string(s);
  };
  EXPECT_EQ(ask(recording("90"), findings), "priority_inversion,6");
  EXPECT_EQ(ask(recording("120"), findings), "");
}

TEST(Findings, AStormIsATenthOfACpu) {
  const auto recording = [](std::int64_t handler) {
    Script s;
    for (int i = 0; i < 100; ++i)
      s.at(i * ms)
          .log(0, "irq_handler_entry: irq=9 name=wlan")
          .at(i * ms + handler)
          .log(0, "irq_handler_exit: irq=9");
    return std::string(s);
  };
  EXPECT_EQ(ask(recording(200'000), findings), "interrupt_storm,20");
  EXPECT_EQ(ask(recording(50'000), findings), "");
}

TEST(Frames, TheSlowestIsExplainedFirstOnBothItsThreads) {
  Script s;
  for (int i = 1; i <= 4; ++i)
    slice(s, 5, "Choreographer#doFrame " + std::to_string(i), i * 50, i * 50 + (i == 4 ? 11 : 13));
  slice(s, 6, "DrawFrames 4", 210, 222);
  EXPECT_EQ(rows_of(load(s).why(), {"slice_id"}), "4; 3") << "the other callbacks drew nothing";
  EXPECT_EQ(ask(s, "select frames, missed, p50_dur / 1000000, max_dur / 1000000 from frame_stats"),
            "1,1,22,22")
      << "the callbacks that drew nothing are no frames";
}

TEST(Frames, ALongerPageExplainsMoreOfThem) {
  Script s;
  for (int i = 0; i < 12; ++i) slice(s, 5, "Choreographer#doFrame", i * 50, i * 50 + 20 - i);
  const Trace trace = load(s);
  EXPECT_EQ(rows_of(trace.explain({}, 2)->subjects, {"slice_id"}), "0; 1");
  EXPECT_EQ(rows_of(trace.explain({}, 8)->subjects, {"slice_id"}), "0; 1; 2; 3; 4; 5; 6; 7");
}

TEST(Frames, PassACpuFilterIfTheirThreadsRanThere) {
  Script s;
  for (int cpu = 0; cpu < 2; ++cpu) {
    s.at(cpu * 20 * ms, cpu).switch_to(0, "R", 5).mark(5, "B|5|Choreographer#doFrame");
    s.at((cpu * 20 + 5) * ms, cpu).mark(5, "E").switch_to(5, "S", 0);
  }
  const Trace trace = load(s.log(0, "tick:").at(30 * ms, 2).log(0, "tick:"));
  EXPECT_EQ(rows_of(trace.frames({.cpus = {0}}), {"id"}), "0");
  EXPECT_EQ(rows_of(trace.frames({.cpus = {1}}), {"id"}), "1");
  EXPECT_EQ(rows_of(trace.frames({.cpus = {2}}), {"id"}), "");
}

TEST(Startups, AreExplainedAsTheAppsThoughTheSystemMarksThem) {
  Script s;
  s.at(10 * ms).mark(1, "S|1|launching: org.ex.app|0").at(90 * ms).mark(1, "F|1|launching: org.ex.app|0");
  const Trace trace = load(with_app(s, {"activityResume"}));
  const std::string whole = rows_of(trace.why({.slices = {0}}));
  ASSERT_TRUE(whole.starts_with("0,"));
  EXPECT_EQ(rows_of(trace.why({{.processes = {"org.ex.app"}}, {0}})), whole);
  EXPECT_EQ(rows_of(trace.why({{.processes = {"5"}, .names = {"launching*"}}})), whole);
  EXPECT_EQ(rows_of(trace.why({{.processes = {"other"}, .names = {"launching*"}}})), "");
}

TEST(Frames, MayHaveWordsAfterTheirId) {
  Script s;
  slice(slice(s, 5, "Choreographer#doFrame 71 60Hz", 0, 4), 6, "DrawFrames 71", 17, 30);
  EXPECT_EQ(ask(s, "select dur / 1000000 from frame"), "30");
}

TEST(Startups, ACancelledLaunchIsNoneButACancelledIntentSparesTheLaunchBefore) {
  const std::string notice = "MetricsLogger:launchObserverNotify";
  Script s;
  slice(s, 1, notice + "IntentStarted", 1, 2);
  s.at(10 * ms).mark(1, "S|1|launching: org.ex.app|0").at(90 * ms).mark(1, "F|1|launching: org.ex.app|0");
  Script cancelled = s;
  EXPECT_EQ(
      ask(slice(cancelled, 1, notice + "ActivityLaunchCancelled", 91, 92), "select count(*) from startup"),
      "0");
  slice(slice(s, 1, notice + "IntentStarted", 200, 201), 1, notice + "ActivityLaunchCancelled", 202, 203);
  EXPECT_EQ(ask(s, "select dur / 1000000 from startup"), "89");
}

TEST(Startups, MayRunInAProcessOfAnotherName) {
  Script s;
  s.at(10 * ms).mark(1, "S|1|launching: org.other|0").at(90 * ms).mark(1, "F|1|launching: org.other|0");
  EXPECT_EQ(ask(with_app(s, {"activityResume"}), "select type, pid from startup"), "hot,5");
}

}  // namespace
}  // namespace zonetrace::test
