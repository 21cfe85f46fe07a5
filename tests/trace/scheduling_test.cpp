#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr std::string_view states_of_5 =
    "select ts, dur, state, cpu, waker_kind from thread_state where tid = 5";
constexpr std::string_view waker_of_5 =
    "select (select tid from thread where utid = waker_utid), waker_kind from thread_state where tid = 5 and "
    "state = 'R'";

TEST(Scheduling, AThreadGoesThroughItsStates) {
  Script s;
  s.at(10).switch_to(0, "R", 5).at(20).switch_to(5, "S", 6).at(30).wake(6, 5).at(31).wake(6, 5,
                                                                                          "sched_wakeup");
  s.at(40, 1).switch_to(0, "R", 5).at(55, 1).switch_to(5, "R+", 7).at(56).wake(6, 5);
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, states_of_5),
            "10,10,Running,0,NULL; 20,10,S,NULL,NULL; 30,10,R,NULL,thread; 40,15,Running,1,NULL; "
            "55,NULL,R+,NULL,NULL");
  EXPECT_EQ(ask(trace, "select ts, dur, cpu, tid, end_state from sched"),
            "10,10,0,5,S; 20,NULL,0,6,NULL; 40,15,1,5,R+; 55,NULL,1,7,NULL");
  EXPECT_EQ(ask(trace, "select cpu_dur from thread where tid = 5"), "25");
  EXPECT_EQ(ask(trace, "select name from thread where tid = 0"), "swapper/0; swapper/1");
  EXPECT_EQ(ask(trace, "select count(*) from thread_state where tid = 0"), "0");
}

TEST(Scheduling, AnInterruptIsNotBlamedOnTheThreadItLandedOn) {
  EXPECT_EQ(ask(Script().wake(6, 5), waker_of_5), "6,thread");
  EXPECT_EQ(ask(Script().flags("").wake(6, 5), waker_of_5), "6,unsure");
  EXPECT_EQ(ask(Script().flags("d.h3").wake(6, 5), waker_of_5), "NULL,interrupt");
  EXPECT_EQ(ask(Script().flags("d..s311").wake(6, 5), waker_of_5), "NULL,interrupt");
  EXPECT_EQ(ask(Script().flags("").wake(0, 5), waker_of_5), "NULL,interrupt");
  EXPECT_EQ(ask(Script().flags("").log(6, "softirq_entry: vec=1").wake(6, 5), waker_of_5), "NULL,interrupt");
  EXPECT_EQ(ask(Script().log(6, "sched_waking: comm=irq/9-touch pid=5 prio=49"), waker_of_5),
            "NULL,interrupt");
  EXPECT_EQ(ask("irq/9-touch-6 [000] .... 1.0: sched_waking: comm=a pid=5 prio=1", waker_of_5),
            "NULL,interrupt");
}

TEST(Scheduling, TheWakerIsWhoLoggedSchedWakingEvenIfTheThreadWasStillRunning) {
  Script s;
  s.at(10).switch_to(0, "R", 5).at(19, 1).wake(6, 5).at(20).switch_to(5, "S", 0).at(21).wake(0, 5,
                                                                                             "sched_wakeup");
  EXPECT_EQ(ask(s, waker_of_5), "6,thread");
}

TEST(Scheduling, ABlockedReasonExplainsTheSleepThatJustEnded) {
  Script s;
  s.at(10).switch_to(5, "D", 6).at(20).wake(6, 5).log(
      6, "sched_blocked_reason: pid=5 iowait=1 caller=lock_page+0x18/0x24");
  s.at(30).switch_to(6, "D", 5).at(40).log(5, "sched_blocked_reason: pid=6 iowait=0 caller=0x2");
  EXPECT_EQ(ask(s, "select tid, state, io_wait, blocked_function from thread_state where io_wait not null"),
            "5,D,1,lock_page; 6,D,0,NULL");
}

TEST(Scheduling, NoDurationIsMadeUpAcrossABrokenChain) {
  const Trace trace =
      load(Script().at(10).switch_to(0, "R", 5).at(50).switch_to(6, "S", 5).at(60).switch_to(5, "S", 0));
  EXPECT_EQ(ask(trace, "select dur, end_state from sched where tid = 5"), "NULL,NULL; 10,S");
  EXPECT_EQ(ask(trace, "select dur from thread_state where tid = 5"), "NULL; 10; NULL");
  EXPECT_EQ(diagnosed(trace, "sched_gaps"), 1);
}

TEST(Scheduling, AThreadMayBeSeenToArriveBeforeItIsSeenToLeave) {
  Script s;
  s.at(10, 1)
      .switch_to(0, "R", 5)
      .at(20, 0)
      .switch_to(0, "R", 5)
      .at(20, 1)
      .switch_to(5, "R", 0)
      .at(30)
      .switch_to(5, "S", 0);
  EXPECT_EQ(ask(s, states_of_5), "10,10,Running,1,NULL; 20,10,Running,0,NULL; 30,NULL,S,NULL,NULL");
}

TEST(Scheduling, AThreadThatComesBackFromBit64WasParked) {
  const Trace trace =
      load(Script().at(1).switch_to(0, "R", 5).at(2).switch_to(5, "64", 0).at(3).switch_to(0, "R", 5));
  EXPECT_EQ(ask(trace, "select state, utid from thread_state"), "Running,1; P,1; Running,1");
  EXPECT_EQ(ask(trace, "select end_state from sched where ts = 1"), "P");
}

TEST(Cpus, ThoseThatChangeTogetherAreACluster) {
  Script s;
  const auto change = [&](std::int64_t at_ms, int khz, std::initializer_list<int> cpus) {
    for (const int cpu : cpus) {
      s.at(at_ms * 1'000'000 + cpu * 1000)
          .log(1, "cpu_frequency: state=" + std::to_string(khz) + " cpu_id=" + std::to_string(cpu));
    }
  };
  change(10, 300, {0, 1, 2, 3});
  change(20, 900, {0, 3});
  change(30, 800, {1, 2});
  change(40, 500, {0, 3});
  s.log(1, "cpu_idle: state=4294967295 cpu_id=4");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select cpu, cluster, class, max_khz from cpu"),
            "0,0,NULL,900; 1,1,NULL,800; 2,1,NULL,800; 3,0,NULL,900; 4,NULL,NULL,NULL");
  EXPECT_EQ(ask(trace, "select cpu, value from counter where name = 'cpuidle'"), "4,-1");
}

TEST(Scheduling, AWakeUpThatRacesTheSwitchStillEndsTheSleep) {
  Script s;
  s.at(10).switch_to(0, "R", 5).at(19, 1).wake(6, 5).at(20).switch_to(5, "D", 7).at(25, 1).wake(6, 7);
  s.at(70)
      .switch_to(7, "S", 5)
      .at(71, 1)
      .wake(6, 5)
      .at(72)
      .switch_to(5, "S", 7)
      .at(80)
      .wake(7, 5)
      .at(90)
      .switch_to(7, "S", 5);
  EXPECT_EQ(ask(s, "select ts, dur, tid, state, waker_kind from thread_state where ts between 20 and 80"),
            "20,0,5,D,NULL; 20,50,5,R,thread; 20,50,7,Running,NULL; 70,0,7,S,NULL; 70,2,7,R,thread; "
            "70,2,5,Running,NULL; "
            "72,8,5,S,NULL; 72,18,7,Running,NULL; 80,10,5,R,thread");
}

}  // namespace
}  // namespace zonetrace::test
