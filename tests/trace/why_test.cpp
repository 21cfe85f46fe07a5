#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

std::string causes_of(const std::string& text,
                      const std::vector<std::string>& columns = {"cause", "dur", "other_tid"}) {
  return rows_of(load(text).why({.slices = {0}}), columns);
}

std::string chain_of(const std::string& text) {
  return rows_of(load(text).why_chain({.slices = {0}}), {"tid", "cause", "dur", "link", "unsure"});
}

/// Thread 5 is running on CPU 0, and has begun slice 0.
Script begun() { return Script().at(0).switch_to(0, "R", 5).mark(5, "B|5|work"); }

TEST(Why, EachStateHasItsCauseAndItsOtherThread) {
  Script s = begun();
  s.at(1)
      .switch_to(5, "S", 0)
      .at(33, 1)
      .wake(6, 5)
      .at(35)
      .switch_to(0, "R", 5)
      .switch_to(5, "R+", 7)
      .at(43)
      .switch_to(7, "S", 5);
  s.switch_to(5, "D", 8)
      .at(59)
      .wake(8, 5)
      .log(8, "sched_blocked_reason: pid=5 iowait=1 caller=lock_page+0x1")
      .switch_to(8, "S", 5);
  s.switch_to(5, "D", 0).at(63).wake(0, 5).switch_to(0, "R", 5).mark(5, "E");
  EXPECT_EQ(
      causes_of(s, {"cause", "dur", "other_tid", "blocked_function", "detail"}),
      "sleeping,32,6,NULL,woken by t6 (6); io,16,8,lock_page,at lock_page, woken by t8 (8); "
      "waiting_for_cpu,8,7,NULL,held by t7 (7) at priority 120; blocked,4,NULL,NULL,woken by an interrupt; "
      "waiting_for_cpu,2,NULL,NULL,wake-up latency: the CPU was idle; running,1,NULL,NULL,on a CPU");
}

TEST(Why, AWokenThreadWaitsForTheCpuThatRunsIt) {
  Script s = begun();
  s.at(0, 1).switch_to(0, "R", 8).at(1).switch_to(5, "S", 7).wake(7, 5);
  s.at(4, 1).switch_to(8, "S", 9).at(11, 1).switch_to(9, "S", 5).mark(5, "E");
  EXPECT_EQ(causes_of(s), "waiting_for_cpu,7,9; waiting_for_cpu,3,8; running,1,NULL");
}

TEST(Why, APreemptedThreadWaitsForTheCpuThatItLostAndHasNoWakeUpLatency) {
  Script s = begun();
  s.at(0, 1).switch_to(8, "S", 0).at(1).switch_to(5, "R+", 7).at(11).switch_to(7, "S", 0);
  s.at(15, 1).switch_to(0, "R", 9).at(17, 1).switch_to(9, "S", 5).mark(5, "E");
  EXPECT_EQ(causes_of(s),
            "waiting_for_cpu,10,7; waiting_for_cpu,4,NULL; waiting_for_cpu,2,9; running,1,NULL");
  EXPECT_EQ(ask(s, "select count(*) from why where detail like '%latency%'"), "0");
}

TEST(Why, ACpuThatIdlesInTheMiddleOfAWaitDidNotHoldTheThread) {
  Script s = begun();
  s.at(0, 1).switch_to(0, "R", 8).at(1).switch_to(5, "S", 7).at(2).wake(7, 5);
  s.at(4, 1).switch_to(8, "S", 0).at(20, 1).switch_to(0, "R", 9).at(23, 1).switch_to(9, "S", 5).mark(5, "E");
  EXPECT_EQ(ask(s, "select dur, other_tid, detail like '%latency%' from why where cause = 'waiting_for_cpu'"),
            "18,NULL,0; 3,9,0");
}

TEST(Why, AChainEndsAtAnIdleKernelWorker) {
  for (const std::string_view state : {"I", "S"}) {
    Script s = begun();
    s.at(0, 1).log(6, "sched_switch: prev_comm=kworker/1:0 prev_pid=6 prev_prio=120 prev_state=" +
                          std::string(state) + " ==> next_comm=logd next_pid=9 next_prio=120");
    s.at(1).switch_to(5, "D", 0).at(50, 1).log(
        9, "sched_waking: comm=kworker/1:0 pid=6 prio=120 target_cpu=001");
    s.log(9,
          "sched_switch: prev_comm=logd prev_pid=9 prev_prio=120 prev_state=S ==> next_comm=kworker/1:0 "
          "next_pid=6 next_prio=120");
    s.at(52, 1).wake(6, 5).at(52).switch_to(0, "R", 5).mark(5, "E");
    EXPECT_EQ(chain_of(s), "5,blocked,51,waker,0; 6,sleeping,49,NULL,0") << state;
  }
}

TEST(Why, InARecordingOfOneCommandTheHolderIsWhoLeftTheCpu) {
  Script s = begun();
  s.at(1).switch_to(5, "S", 0).at(3, 1).wake(6, 5).at(20).switch_to(9, "R+", 5).mark(5, "E");
  EXPECT_EQ(causes_of(s, {"dur", "detail"}),
            "17,held by t9 (9) or threads not recorded; 2,woken by t6 (6); 1,on a CPU");
}

TEST(Why, RunningNamesTheClusterTheMeanClockAndTheInnermostSlice) {
  Script s = begun();
  s.log(5, "cpu_frequency: state=1000000 cpu_id=0").at(1).mark(5, "B|5|load 1").mark(5, "B|5|parse 7").at(4);
  s.log(5, "cpu_frequency: state=2000000 cpu_id=0")
      .at(5)
      .mark(5, "E")
      .mark(5, "B|5|parse 8")
      .at(7)
      .mark(5, "E")
      .mark(5, "E")
      .mark(5, "E");
  EXPECT_EQ(
      causes_of(s, {"dur", "khz", "in_slice", "detail"}),
      "6,1500000,parse,cluster 0 at 1.50 GHz; in parse, inside load; 1,1000000,work,cluster 0 at 1.00 GHz");
}

TEST(Why, WhatTheTraceCannotTellIsUnknownAndSaysWhatToRecord) {
  EXPECT_EQ(causes_of(Script().mark(5, "B|5|a").at(9).mark(5, "E"), {"cause", "dur", "detail"}),
            "unknown,9,no scheduler events for it; record with 'atrace sched'");
  Script lost = begun();
  lost.at(2).switch_to(5, "R+", 0).at(3).switch_to(0, "R", 5).at(10).switch_to(6, "S", 5).at(12).mark(5, "E");
  EXPECT_EQ(causes_of(lost), "unknown,7,NULL; running,2,NULL; waiting_for_cpu,1,NULL");
}

TEST(Why, ASliceWithNoEndIsExplainedToTheEndOfTheTraceAndOneOfNoLengthHasARow) {
  EXPECT_EQ(causes_of(begun().at(2).switch_to(5, "S", 0).at(9).log(0, "tick:")),
            "sleeping,7,NULL; running,2,NULL");
  EXPECT_EQ(causes_of(begun().mark(5, "E")), "running,0,NULL");
}

TEST(Why, AnAsyncSliceIsExplainedOnTheThreadThatEndsIt) {
  EXPECT_EQ(
      causes_of(
          Script().at(0, 1).switch_to(0, "R", 6).at(0).mark(5, "S|5|get|1").at(8, 1).mark(6, "F|5|get|1")),
      "running,8,NULL");
}

TEST(Why, AStretchOfOneThreadHasNoSliceId) {
  const Trace trace = load(begun().at(4).switch_to(5, "S", 6).at(10).wake(6, 5));
  EXPECT_EQ(
      rows_of(trace.why({{.threads = {"t5"}, .from = "3ns", .to = "7ns"}}), {"slice_id", "cause", "dur"}),
      "NULL,sleeping,3; NULL,running,1");
  EXPECT_EQ(trace.why({{.threads = {"t*"}, .from = "3ns"}}).error().kind, ErrorKind::bad_argument);
  EXPECT_FALSE(trace.why({.slices = {1}}));
}

TEST(Why, WithNoRequestTheSlowestSlicesAreExplained) {
  Script s;
  for (int i = 1; i <= 7; ++i)
    s.at(i * 100).mark(5, "B|5|a").mark(5, "B|5|inner").at(i * 100 + i % 7).mark(5, "E").mark(5, "E");
  EXPECT_EQ(rows_of(load(s).why(), {"slice_id", "dur"}), "10,6; 8,5; 6,4; 4,3; 2,2");
}

Script chain_of_three(const std::string& flags) {
  Script s;
  s.flags(flags)
      .at(0)
      .switch_to(0, "R", 5)
      .mark(5, "B|5|work")
      .at(0, 1)
      .switch_to(6, "S", 7)
      .at(1)
      .switch_to(5, "S", 0);
  s.at(30, 1).wake(7, 6).switch_to(7, "S", 6).at(33, 1).wake(6, 5).at(33).switch_to(0, "R", 5).mark(5, "E");
  return s;
}

TEST(Chain, FollowsWakersToTheWork) {
  EXPECT_EQ(chain_of(chain_of_three("d..2")),
            "5,sleeping,32,waker,0; 6,sleeping,29,waker,0; 7,running,29,NULL,0");
  EXPECT_EQ(chain_of(chain_of_three("")),
            "5,sleeping,32,waker,1; 6,sleeping,29,waker,1; 7,running,29,NULL,1");
  EXPECT_EQ(chain_of(chain_of_three("d.h2")), "5,sleeping,32,NULL,0");
}

TEST(Chain, FollowsALocksOwnerAndNotTheWaiterThatPassedItOn) {
  for (const std::string marker : {"Lock contention on a monitor lock (owner tid: 7)",
                                   "monitor contention with owner t7 (7) at void f() waiters=1"}) {
    Script s = begun();
    s.at(0, 1)
        .switch_to(0, "R", 7)
        .log(7, "tick:", 5)
        .at(0)
        .mark(5, "B|5|" + marker)
        .switch_to(5, "S", 6)
        .at(20)
        .wake(6, 5);
    s.switch_to(6, "S", 5).mark(5, "E").mark(5, "E");
    EXPECT_EQ(causes_of(s, {"other_tid", "owner_tid"}), "6,7") << marker;
    EXPECT_EQ(chain_of(s), "5,sleeping,20,lock,0; 7,running,20,NULL,0") << marker;
  }
}

TEST(Chain, ANumberThatIsNoThreadOfTheProcessNamesNoOwner) {
  Script s = begun();
  s.log(7, "tick:", 7)
      .mark(5, "B|5|monitor contention with owner x (7) at f")
      .switch_to(5, "S", 6)
      .at(20)
      .wake(6, 5)
      .log(7, "tick:", 7);
  EXPECT_EQ(causes_of(s, {"other_tid", "owner_tid"}), "6,NULL");
}

TEST(Chain, FollowsABinderCallIntoTheOtherProcess) {
  Script s = begun();
  s.log(
      5,
      "binder_transaction: transaction=1 dest_node=1 dest_proc=8 dest_thread=0 reply=0 flags=0x10 code=0x1");
  s.switch_to(5, "S", 8)
      .log(8, "binder_transaction_received: transaction=1")
      .at(1)
      .switch_to(8, "D", 0)
      .at(30)
      .wake(0, 8);
  s.switch_to(0, "R", 8).log(
      8,
      "binder_transaction: transaction=2 dest_node=0 dest_proc=5 dest_thread=5 reply=1 flags=0x0 code=0x0");
  s.wake(8, 5).switch_to(8, "S", 5).log(5, "binder_transaction_received: transaction=2").mark(5, "E");
  EXPECT_EQ(causes_of(s, {"detail"}), "binder call to t8 (8)");
  EXPECT_EQ(chain_of(s), "5,sleeping,30,binder,0; 8,blocked,29,NULL,0");
}

TEST(Typical, PointsAtTheChildAndTheCauseThatDiffer) {
  Script s = Script().switch_to(0, "R", 5);
  for (int i = 0; i < 3; ++i) {
    s.at(i * 100).mark(5, "B|5|frame " + std::to_string(i)).at(i * 100 + 10 + i).mark(5, "B|5|save");
    if (i == 0) s.switch_to(5, "D", 0).at(50).switch_to(0, "R", 5);
    s.at(i * 100 + (i == 0 ? 52 : 14 + i)).mark(5, "E").mark(5, "E");
  }
  EXPECT_EQ(rows_of(load(s).why_typical({.slices = {0}}), {"typical_id", "in_slice", "cause", "extra_dur"}),
            "4,save,blocked,40; 4,frame,running,-2; 4,save,running,-2");
}

TEST(Totals, LatencyCpuTimeAndFrequencyAreSummed) {
  Script s;
  s.at(0)
      .log(0, "cpu_frequency: state=500 cpu_id=0")
      .wake(0, 5)
      .at(2)
      .switch_to(0, "R", 5)
      .at(10)
      .switch_to(5, "R+", 6)
      .at(16);
  s.log(6, "cpu_frequency: state=900 cpu_id=0")
      .switch_to(6, "S", 5)
      .at(20)
      .switch_to(5, "S", 0)
      .at(30)
      .log(0, "tick:");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select tid, waits, total_dur, p50_dur, p99_dur, max_ts from sched_latency"),
            "5,2,8,2,6,10");
  EXPECT_EQ(ask(trace, "select tid, cluster, dur from cpu_time"), "5,0,12; 6,0,6");
  EXPECT_EQ(ask(trace, "select * from frequency_time"), "0,500,16,14; 0,900,14,4");
  EXPECT_EQ(ask(trace, "create table cpu_time(x); select count(*) from cpu_time"), "0")
      << "a user's table comes first";
}

TEST(Why, AnInterruptsTimeIsNamed) {
  Script s = begun();
  s.at(1)
      .log(5, "irq_handler_entry: irq=9 name=wlan")
      .at(19)
      .log(5, "irq_handler_exit: irq=9")
      .at(20)
      .mark(5, "E");
  EXPECT_EQ(causes_of(s, {"dur", "detail"}), "18,interrupted by wlan; 2,on a CPU");
}

TEST(Why, AThreadThatStarvesToTheEndIsChargedToTheCpuThatItLost) {
  const std::string text = begun().at(1).switch_to(5, "R+", 7).at(9'000'001).log(7, "tick:");
  EXPECT_EQ(causes_of(text), "waiting_for_cpu,9000000,7; running,1,NULL");
  EXPECT_EQ(ask(text, "select kind, cost from finding"), "long_wait,9000000");
}

TEST(Chain, AWaitThatManyThreadsCauseStillOutweighsRunning) {
  Script s = begun();
  s.at(5).switch_to(5, "R+", 6).at(9).switch_to(6, "S", 7).at(12).switch_to(7, "S", 5).mark(5, "E");
  EXPECT_EQ(chain_of(s), "5,waiting_for_cpu,4,NULL,0");
}

TEST(Totals, ARecordingOfOneCommandGivesNoTimesForOtherThreads) {
  Script s;
  s.line("# zonetrace fact: scope=command")
      .switch_to(0, "R", 5)
      .log(5, "task_rename: pid=5 oldcomm=a newcomm=t5");
  const Trace trace = load(s.at(3).switch_to(5, "R+", 6).at(90).switch_to(6, "S", 5));
  EXPECT_EQ(ask(trace, "select tid, cpu_dur from thread where tid"), "5,3; 6,NULL");
  EXPECT_EQ(rows_of(trace.summary()->processes, {"tid"}), "5");
  EXPECT_EQ(rows_of(trace.summary()->overview, {"busy"}), "NULL");
}

TEST(Why, ManySlicesGiveTheSameRowsTogetherAsAlone) {
  Script s;
  for (int i = 0; i < 5000; ++i) {
    const int tid = 5 + i % 7;
    s.at(i * 20)
        .switch_to(0, "R", tid)
        .mark(tid, "B|5|a")
        .at(i * 20 + 1)
        .switch_to(tid, "R+", 20 + tid)
        .at(i * 20 + 3 + i % 11);
    s.switch_to(20 + tid, "S", tid).mark(tid, "E").switch_to(tid, "S", 0);
  }
  const Trace trace = load(s);
  // The first explains all of them at once, on every core; with `slice_id = ?`, SQL would explain only that
  // one.
  const Table all = *trace.why({.filter = {.names = {"a"}}});
  const Table alone = *trace.query(
      "select why.* from slice cross join why on slice_id = slice.id order by slice.dur desc, slice.id");
  EXPECT_EQ(all.row_count(), 10'000U);
  EXPECT_TRUE(rows_of(all) == rows_of(alone));
}

}  // namespace
}  // namespace zonetrace::test
