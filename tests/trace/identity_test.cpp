#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

constexpr std::string_view all_threads = "select tid, name, pid, process_name from thread where tid != 0";

TEST(Identity, APayloadNamesAThreadBetterThanTheTaskColumn) {
  EXPECT_EQ(
      ask("<...>-5 [000] 1.0: tick:\nstale-6 [000] 1.1: sched_switch: new:6 [120] S ==> found:5 [120]\n",
          all_threads),
      "5,found,NULL,NULL; 6,new,NULL,NULL");
}

TEST(Identity, TheLastNameWins) {
  Script s;
  s.log(5, "task_newtask: pid=6 comm=t5 clone_flags=1200011 oom_score_adj=0", 5);
  s.log(6, "task_rename: pid=6 oldcomm=t5 newcomm=my app oom_score_adj=0");
  s.log(5, "task_rename: oldcomm=t5 newcomm=no pid oom_score_adj=0");
  EXPECT_EQ(ask(s, all_threads), "5,no pid,5,no pid; 6,my app,6,my app");
}

TEST(Identity, AReusedIdIsANewThread) {
  const std::pair<const char*, std::string> cases[] = {
      {"it died", Script().switch_to(5, "X", 0).log(1, "sched_waking: comm=another pid=5 prio=1")},
      {"it was freed",
       Script().log(5, "tick:").log(1, "sched_process_free: comm=t5 pid=5 prio=1").log(5, "tick:")},
      {"it is created", Script().log(5, "tick:").log(1, "task_newtask: pid=5 comm=a clone_flags=10000")},
      {"it is forked",
       Script().log(5, "tick:").log(1, "sched_process_fork: comm=a pid=1 child_comm=a child_pid=5")},
      {"it is in another process", Script().log(5, "tick:", 2).log(5, "tick:", 3)},
  };
  for (const auto& [why, text] : cases)
    EXPECT_EQ(ask(text, "select count(*) from thread where tid = 5"), "2") << why;
}

TEST(Identity, OneBirthOrDeathIsToldTwiceButCountsOnce) {
  Script s;
  s.log(1, "task_newtask: pid=5 comm=a clone_flags=0")
      .log(1, "sched_process_fork: comm=a pid=1 child_comm=a child_pid=5");
  s.log(5, "sched_process_exit: comm=t5 pid=5 prio=120")
      .switch_to(5, "Z", 1)
      .log(1, "sched_process_free: comm=t5 pid=5 prio=1");
  EXPECT_EQ(ask(s, "select count(*) from thread where tid = 5"), "1");
}

TEST(Identity, AReusedPidIsANewProcess) {
  Script s;
  s.log(5, "tick:", 5).switch_to(5, "Z", 0).log(5, "tick:", 5);
  EXPECT_EQ(ask(s, "select upid, pid from thread where tid = 5"), "0,5; 1,5");
}

TEST(Identity, AMarkerFillsInForTheTgidButDoesNotOverruleIt) {
  Script s;
  s.log(2, "tick:")
      .mark(5, "B|2|a")
      .log(6, "tracing_mark_write: B|2|in a pid namespace", 9)
      .mark(7, "C|2|of another|1");
  EXPECT_EQ(ask(s, all_threads), "2,t2,2,t2; 5,t5,2,t2; 6,t6,9,NULL; 7,t7,NULL,NULL");
}

TEST(Identity, AThreadJoinsItsCreatorsProcessWheneverThatBecomesKnown) {
  EXPECT_EQ(ask(Script().log(5, "task_newtask: pid=6 comm=a clone_flags=3d0f00").mark(6, "B|2|a"),
                "select tid, pid from thread"),
            "5,2; 6,2");
}

TEST(Identity, AProcessGetsItsFullestName) {
  const std::string app =
      "com.example.long.player-5 (5) [000] .... 1.0: sched_switch: ple.long.player:5 [1] S ==> a:6 [1]\n";
  EXPECT_EQ(ask(app, "select name, process_name from thread where tid = 5"),
            "ple.long.player,com.example.long.player");
  for (const char* marker : {"S|1|launching: org.sample.long.player|0",
                             "I|1|launchingActivity#2:completed-cold:org.sample.long.player"}) {
    const std::string text = Script().line("ple.long.player-5 (5) [000] 0.0: tick:").mark(1, marker);
    EXPECT_EQ(ask(text, "select name from process where pid = 5"), "org.sample.long.player") << marker;
  }
}

TEST(Identity, TheOldPsListsThreadsAsChildren) {
  Script s;
  s.log(11, "tick:").log(12, "tick:").log(13, "tick:");
  s.line("USER     PID   PPID  VSIZE  RSS     WCHAN    PC        NAME");
  s.line("media    10    1     9000   712   ffffffff 00000000 S /system/bin/server");
  s.line("media    11    10    9000   712   ffffffff 00000000 S Audio Out");
  s.line("media    12    10    2000   100   ffffffff 00000000 S helper");
  s.line("root     13    2     0      0     ffffffff 00000000 S kworker");
  s.line("root     14    2     0      0     ffffffff 00000000 S never ran");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, all_threads),
            "11,Audio Out,10,/system/bin/server; 12,t12,12,helper; 13,t13,13,kworker");
  EXPECT_EQ(ask(trace, "select name from diagnostic"), "");
}

TEST(Identity, AThreadMaySleepWhileItExits) {
  Script s;
  s.log(5, "tick:", 5).switch_to(5, "Z", 0).wake(0, 5).switch_to(0, "R", 5).switch_to(5, "X", 0);
  EXPECT_EQ(ask(s, "select state, utid, upid from thread_state"), "Z,0,0; R,0,0; Running,0,0; X,0,0");
}

TEST(Identity, CloneFlagsMayBeHexOrDecimal) {
  const std::pair<std::string, const char*> cases[] = {{"3d0f00", "5"},  {"4001536", "5"},  {"50f00", "5"},
                                                       {"1200011", "6"}, {"18874385", "6"}, {"800700", "6"},
                                                       {"8390400", "6"}, {"4100", "6"}};
  for (const auto& [flags, pid] : cases) {
    EXPECT_EQ(ask(Script().log(5, "task_newtask: pid=6 comm=a clone_flags=" + flags, 5),
                  "select pid from thread where tid = 6"),
              pid)
        << flags;
  }
}

}  // namespace
}  // namespace zonetrace::test
