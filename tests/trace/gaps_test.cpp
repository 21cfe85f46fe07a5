#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr std::string_view gaps_in_ms = "select ts / 1000000, dur / 1000000, cpu, reason from gap";

std::string trust_in(const Trace& trace) { return trace.summary()->overview.at(0, "trust").text(); }

Script& wake_for(Script& script, int waker, int woken, int cpu, std::string_view event = "sched_wakeup") {
  return script.log(waker, std::string(event) + ": comm=t" + std::to_string(woken) + " pid=" +
                               std::to_string(woken) + " prio=120 target_cpu=00" + std::to_string(cpu));
}

/// Thread 6 computes on CPU 0 from 0 to 100 ms. CPU 1 has run thread 5, and is idle from 20 ms on.
Script with_an_idle_cpu() {
  return Script()
      .at(0)
      .switch_to(0, "R", 6)
      .at(15 * ms, 1)
      .switch_to(0, "R", 5)
      .at(20 * ms, 1)
      .switch_to(5, "S", 0);
}

TEST(Gaps, ALossReachesFromTheCpusLastEventToItsNextAndNoWaitIsMadeOfIt) {
  Script s = with_an_idle_cpu();
  s.at(21 * ms).wake(6, 5).at(39 * ms).log(6, "tick:").line("CPU:1 [LOST 60 EVENTS]");
  const Trace trace = load(s.at(40 * ms, 1).switch_to(0, "R", 5).at(41 * ms, 1).switch_to(5, "S", 0));
  EXPECT_EQ(ask(trace, gaps_in_ms), "20,20,1,lost_events");
  EXPECT_EQ(ask(trace, "select state, dur / 1000000 from thread_state where tid = 5"),
            "Running,5; S,NULL; R,NULL; Running,1; S,NULL");
  EXPECT_EQ(ask(trace, "select count(*) from finding"), "0");
  EXPECT_EQ(rows_of(trace.why({{.threads = {"5"}, .from = "+18ms", .to = "+41ms"}}), {"cause", "dur"}),
            "unknown,20000000; running,3000000");
  EXPECT_EQ(rows_of(trace.table("gap", {.cpus = {0}})), "");
}

TEST(Gaps, ALossNoticeCountsBehindAnyPrefix) {
  for (const char* prefix : {"", "> ", "1327:", "  12\t", "[  12.345678] "}) {
    Script s = with_an_idle_cpu();
    s.line(std::string(prefix) + "CPU:1 [LOST 60 EVENTS]").at(40 * ms, 1).log(0, "tick:");
    EXPECT_EQ(ask(s, gaps_in_ms), "20,20,1,lost_events") << prefix;
  }
}

TEST(Gaps, ASleeperMayHaveEndedItsSliceOnTheCpuThatLostEvents) {
  Script s;
  s.at(0, 1).log(0, "tick:").at(0).switch_to(0, "R", 5).mark(5, "B|5|outer").at(ms).switch_to(5, "S", 0);
  s.line("CPU:1 [LOST 9 EVENTS]").at(10 * ms, 1).log(0, "tick:").at(11 * ms).switch_to(0, "R", 5);
  s.mark(5, "B|5|later").at(12 * ms).mark(5, "E").mark(5, "E");
  EXPECT_EQ(ask(s, "select name, dur, depth, parent_id from slice"),
            "outer,NULL,0,NULL; later,1000000,0,NULL");
}

TEST(Gaps, AnAsyncSliceAcrossALossHasNoDuration) {
  Script s;
  s.at(0)
      .mark(5, "S|5|load|1")
      .at(ms, 1)
      .log(0, "tick:")
      .line("CPU:1 [LOST 9 EVENTS]")
      .at(9 * ms, 1)
      .log(0, "tick:");
  EXPECT_EQ(ask(s.at(10 * ms).mark(5, "F|5|load|1"), "select dur from slice"), "NULL");
}

TEST(Gaps, AThreadThatRunsWhereALossEndsIsKnownToRun) {
  Script s = with_an_idle_cpu();
  s.line("CPU:1 [LOST 9 EVENTS]").at(40 * ms, 1).mark(5, "B|5|work").at(43 * ms, 1).mark(5, "E");
  EXPECT_EQ(ask(s.at(44 * ms, 1).switch_to(5, "S", 0), "select cause, dur from why"), "running,3000000");
}

TEST(Gaps, NoClockIsKnownFromALossToTheNextChange) {
  Script s;
  s.at(0)
      .log(0, "cpu_frequency: state=300000 cpu_id=0")
      .at(ms, 1)
      .log(0, "tick:")
      .line("CPU:1 [LOST 9 EVENTS]");
  s.at(5 * ms, 1)
      .log(0, "tick:")
      .at(9 * ms)
      .log(0, "cpu_frequency: state=900000 cpu_id=0")
      .at(12 * ms)
      .log(0, "tick:");
  EXPECT_EQ(ask(s, "select khz, dur from frequency_time"), "300000,1000000; 900000,3000000");
}

TEST(Gaps, ACpuThatStopsEarlyIsKnownByWhatTheOthersLog) {
  struct Case {
    const char* why;
    Script script;
    const char* gaps;
  };
  std::vector<Case> cases;
  const auto add = [&](const char* why, const char* gaps, auto more) {
    Script s = with_an_idle_cpu();
    more(s);
    cases.push_back({why, s.at(100 * ms).log(6, "tick:"), gaps});
  };
  const char* const stopped = "20,80,1,early_stop";
  add("it is merely idle", "", [](Script&) {});
  add("its thread merely computes", "", [](Script& s) { s.at(20 * ms, 1).switch_to(0, "R", 7); });
  add("its thread is woken", stopped,
      [](Script& s) { s.at(20 * ms, 1).switch_to(0, "R", 7).at(30 * ms).wake(6, 7); });
  add("a thread that was sent there is woken again", stopped, [](Script& s) {
    wake_for(wake_for(s.at(30 * ms), 6, 5, 1, "sched_waking").at(40 * ms), 6, 5, 1, "sched_waking");
  });
  add("it never runs a thread that was sent there", stopped,
      [](Script& s) { wake_for(s.at(30 * ms), 6, 5, 1); });
  add("sched_waking names only the last CPU", "",
      [](Script& s) { wake_for(s.at(30 * ms), 6, 5, 1, "sched_waking"); });
  add("the recorder is shutting down", "",
      [](Script& s) { wake_for(wake_for(s.at(98 * ms), 6, 5, 1).at(99 * ms), 6, 5, 1); });
  for (const Case& c : cases) {
    const Trace trace = load(c.script);
    EXPECT_EQ(ask(trace, gaps_in_ms), c.gaps) << c.why;
    EXPECT_EQ(trust_in(trace), *c.gaps == 0 ? "good" : "partial") << c.why;
    EXPECT_EQ(ask(trace, "select count(*) from finding"), "0") << c.why;
  }
}

TEST(Gaps, ACpuThatStartsLateIsKnownByItsFirstThread) {
  Script s;
  s.at(0).switch_to(0, "R", 5).at(15 * ms).switch_to(5, "S", 6);
  EXPECT_EQ(ask(Script(s).at(50 * ms, 1).switch_to(5, "S", 0), gaps_in_ms), "0,50,1,late_start");
  EXPECT_EQ(ask(Script(s).at(50 * ms, 1).switch_to(0, "R", 5), gaps_in_ms), "");
}

TEST(Gaps, ARingBufferOverwritesTheStartOfItsBusyCpusAlone) {
  Script s;
  s.line("# entries-in-buffer/entries-written: 17/900   #P:3");
  for (int i = 0; i < 8; ++i) s.at(i * ms, 0).log(5, "tick:");
  for (int i = 0; i < 8; ++i) s.at((10 + i) * ms, 1).log(6, "tick:");
  EXPECT_EQ(ask(s.at(20 * ms, 2).log(7, "tick:"), gaps_in_ms), "0,10,1,late_start");
}

TEST(Gaps, ALossThatSpansAHoleIsAGapOfItsOwn) {
  Script first, second;
  first.line("# tracer: nop").at(0, 1).log(6, "tick:").at(10 * ms, 0).log(5, "tick:");
  second.line("# tracer: nop")
      .at(300 * ms, 0)
      .log(5, "tick:")
      .line("CPU:1 [LOST 9 EVENTS]")
      .at(400 * ms, 1)
      .log(6, "tick:");
  EXPECT_EQ(ask(std::string(first) + std::string(second), gaps_in_ms),
            "0,400,1,lost_events; 10,290,NULL,between_dumps");
}

TEST(Gaps, DumpsInARowHaveHolesUnlessTheyOverlap) {
  Script first, second;
  first.line("# tracer: nop").at(0).switch_to(0, "R", 5).mark(5, "B|5|work").at(10 * ms).log(5, "tick:");
  second.line("# tracer: nop").at(300 * ms).mark(5, "E").switch_to(5, "S", 0);
  const Trace trace = load(std::string(first) + std::string(second));
  EXPECT_EQ(ask(trace, gaps_in_ms), "10,290,NULL,between_dumps");
  EXPECT_EQ(ask(trace, "select (select dur from slice), cpu_dur from thread where tid = 5"), "NULL,0");
  EXPECT_EQ(trust_in(trace), "partial");
  const std::string other_cpu = Script().line("# tracer: nop").at(5 * ms, 1).log(0, "tick:");
  EXPECT_EQ(ask(std::string(first) + other_cpu, gaps_in_ms), "");
}

TEST(Gaps, AMissingSwitchIsOneUnlessTheTraceFollowsOneThread) {
  Script lossy;
  lossy.at(0)
      .switch_to(0, "R", 5)
      .at(ms)
      .log(5, "tick:")
      .at(9 * ms)
      .log(6, "tick:")
      .at(10 * ms)
      .switch_to(6, "S", 0);
  EXPECT_EQ(ask(lossy, gaps_in_ms), "1,8,0,missing_switch");
  Script filtered;
  filtered.at(0)
      .switch_to(0, "R", 5)
      .mark(5, "B|5|work")
      .at(ms)
      .switch_to(5, "S", 6)
      .at(9 * ms)
      .switch_to(7, "S", 5)
      .mark(5, "E");
  EXPECT_EQ(ask(filtered, "select dur, (select count(*) from gap) from slice"), "9000000,0");
}

TEST(Gaps, SwitchesOfNobodyToNobodyLeaveCpuUseUnknown) {
  Script s;
  for (int i = 0; i < 3; ++i)
    s.at(i * ms).log(
        5,
        "sched_switch: prev_comm= prev_pid=0 prev_prio=0 prev_state=R ==> next_comm= next_pid=0 next_prio=0");
  const Trace trace = load(s.at(5 * ms).mark(5, "B|5|work").at(9 * ms).mark(5, "E"));
  EXPECT_EQ(ask(trace, gaps_in_ms), "0,9,0,unreadable_switches");
  EXPECT_EQ(ask(trace, "select dur, (select cpu_dur from thread where tid = 5) from slice"), "4000000,NULL");
  EXPECT_EQ(rows_of(trace.summary()->overview, {"busy", "trust"}), "NULL,partial");
}

TEST(Gaps, TrustIsNotGoodWhereDataWasSkipped) {
  Script s;
  EXPECT_EQ(trust_in(load(s.log(5, "tick:"))), "good");
  EXPECT_EQ(trust_in(load(s.log(5, "<stack trace>").line(" => schedule"))), "partial");
}

constexpr std::string_view verdicts = "select dur / 1000000, missed, least_dur / 1000000 from frame";

TEST(OpenFrames, CountWithTheirTimeSoFar) {
  const Script begun = Script().at(0).switch_to(0, "R", 5).mark(5, "B|5|Choreographer#doFrame");
  const auto until = [](Script s, std::int64_t end) { return std::string(s.at(end, 1).log(0, "tick:")); };
  const std::string hang = until(Script(begun).at(ms).switch_to(5, "S", 0), 5000 * ms);
  EXPECT_EQ(ask(hang, verdicts), "NULL,1,5000");
  EXPECT_EQ(
      ask(hang, "select cause, (select kind from finding), (select missed from frame_stats) from frame"),
      "sleeping,missed_frames,1");
  EXPECT_EQ(ask(until(begun, 9 * ms), verdicts), "NULL,NULL,9") << "it may yet be on time";
  EXPECT_EQ(ask(until(Script(begun).at(2 * ms).switch_to(5, "X", 0), 5000 * ms), verdicts), "NULL,NULL,2")
      << "its thread exits";
  const Script next = Script(begun).at(16 * ms).mark(5, "B|5|Choreographer#doFrame").at(18 * ms).mark(5, "E");
  EXPECT_EQ(ask(until(next, 5000 * ms), verdicts), "NULL,NULL,0; 2,0,2") << "its end was forgotten";
}

TEST(OpenFrames, WhoseEndWasLostCountUpToTheGap) {
  const auto lost_at = [](std::int64_t ts) {
    Script s;
    s.at(0).mark(5, "B|5|Choreographer#doFrame").at(ts).log(5, "tick:").line("CPU:0 [LOST 9 EVENTS]");
    return std::string(s.at(226 * ms).mark(5, "E"));
  };
  EXPECT_EQ(ask(lost_at(3 * ms), verdicts), "NULL,NULL,3");
  EXPECT_EQ(ask(lost_at(30 * ms), verdicts), "NULL,1,30");
  EXPECT_EQ(ask(lost_at(30 * ms), "select cause from frame"), "unknown");
}

}  // namespace
}  // namespace zonetrace::test
