#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

TEST(Lines, EveryLayoutGivesItsColumns) {
  struct Case {
    const char *why, *line, *expected;
  };
  constexpr Case cases[] = {
      {"no flags", "  sh-12 [001] 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"Linux 2.6, two digits of CPU", "sh-12  [01]  5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"four flags", "sh-12 [001] d..3 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"five flags", "sh-12     [001] dNh2. 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"a real-time kernel's flags", "sh-12 [001] d...3111 5.000002: tick: a",
       "5000002000,1,12,sh,NULL,tick,a"},
      {"TGID", "sh-12 (   10) [001] .... 5.000002: tick: a", "5000002000,1,12,sh,10,tick,a"},
      {"unknown TGID", "sh-12 (-------) [001] .... 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"trace-cmd pads the payload", "sh-12 [001]  5.000000002: tick:     a",
       "5000000002,1,12,sh,NULL,tick,a"},
      {"trace-cmd -l", "sh-12   1d.... 5.000002: tick:   a", "5000002000,1,12,sh,NULL,tick,a"},
      {"the kernel's latency layout", "sh-12    1dNh3. 5000002us : tick: a",
       "5000002000,1,12,sh,NULL,tick,a"},
      {"a delay mark", "sh-12 1d..2 7us+: tick: a", "7000,1,12,sh,NULL,tick,a"},
      {"a dmesg dump", "<4>[  9.100000][  T1]  sh-12  1d..2 7us : tick: a", "7000,1,12,sh,NULL,tick,a"},
      {"quoted in a mail", ">     sh-12 [001] 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"grep -Hn", "t.txt:18:              sh-12 [001] 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"cat -n", "    18\t              sh-12 [001] 5.000002: tick: a", "5000002000,1,12,sh,NULL,tick,a"},
      {"Perfetto's word for no name", "<unknown>-12 [001] 5.000002: tick: a",
       "5000002000,1,12,NULL,NULL,tick,a"},
      {"a clock of ticks", "sh-12 [001] .... 90210: tick: a", "90210,1,12,sh,NULL,tick,a"},
      {"tabs", "\tsh-12\t[001]\t5.000002:\ttick:\ta\r", "5000002000,1,12,sh,NULL,tick,a"},
      {"out of an old page", "sh-12 [001] 5.000002: tick: a\\n\\", "5000002000,1,12,sh,NULL,tick,a"},
      {"dashes", "irq/328-syn-7-12 [001] 5.000002: tick: a", "5000002000,1,12,irq/328-syn-7,NULL,tick,a"},
      {"brackets", "pool[64] (a)-12 [001] 5.000002: tick: a", "5000002000,1,12,pool[64] (a),NULL,tick,a"},
      {"a colon and a space", "a: b-12 [001] 5.000002: tick: a", "5000002000,1,12,a: b,NULL,tick,a"},
      {"a name that starts as a comment does", "#1 job-12 [001] 5.000002: tick: a",
       "5000002000,1,12,#1 job,NULL,tick,a"},
      {"a name in brackets", "[GT]Pool-12 [001] 5.000002: tick: a", "5000002000,1,12,[GT]Pool,NULL,tick,a"},
      {"no name", "<...>-12 [001] 5.000002: tick: a", "5000002000,1,12,NULL,NULL,tick,a"},
      {"the id for a name", "<12>-12 [001] 5.000002: tick: a", "5000002000,1,12,NULL,NULL,tick,a"},
      {"a line in a payload", "sh-12 [001] 5.000002: tick: x-1 [002] 6.000000: y: z",
       "5000002000,1,12,sh,NULL,tick,x-1 [002] 6.000000: y: z"},
      {"a line in a latency payload", "sh-12 1d..2 7us : tick: x-1 [002] 6.000000: y: z",
       "7000,1,12,sh,NULL,tick,x-1 [002] 6.000000: y: z"},
      {"no payload", "sh-12 [001] 5.000002: tick:", "5000002000,1,12,sh,NULL,tick,"},
      {"a system call", "sh-12 [001] 5.000002: sys_read(fd: 3)",
       "5000002000,1,12,sh,NULL,sys_enter_read,(fd: 3)"},
      {"its return", "sh-12 [001] 5.000002: sys_read -> 0x1", "5000002000,1,12,sh,NULL,sys_exit_read,-> 0x1"},
      {"a decorated symbol", "sh-12 [001] 5.000002: tracing_mark_write.llvm.12: hi",
       "5000002000,1,12,sh,NULL,tracing_mark_write,hi"},
      {"more than a double holds", "sh-12 [001] 1700000000.999999901: tick: a",
       "1700000000999999901,1,12,sh,NULL,tick,a"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(ask(c.line, "select ts, cpu, tid, thread_name, pid, name, args from event"), c.expected)
        << c.why;
  }
}

TEST(Lines, ATimeIsReadWholeWhateverTheDigitsOfTheLineBefore) {
  std::string text;
  for (const char* time : {"7.123456", "7.123456789", "7.1234567", "7.223456789", "7.22345678x", "7.323456",
                           "7.323456:12", "7.423456789", "7.4234567891", "7.5"}) {
    text += std::string("sh-1 [000] ") + time + ": tick:      a\n";
  }
  EXPECT_EQ(ask(text, "select ts - 7000000000 from event where name = 'tick' and args = 'a'"),
            "123456000; 123456700; 123456789; 223456789; 323456000; 423456789; 423456789; 500000000");
}

TEST(Lines, EveryFormOfSwitchGivesTheSameStay) {
  for (const std::string payload : {
           "sched_switch: prev_comm=a:1 b prev_pid=5 prev_prio=120 prev_state=D ==> next_comm=c d next_pid=6 "
           "next_prio=98",
           "sched_switch: prev_comm=a:1 b prev_pid=5 prev_prio=120 prev_state=2 next_comm=c d next_pid=6 "
           "next_prio=98",
           "sched_switch: prev_comm=a:1 b prev_pid=5 prev_prio=120 prev_state=D ==> next_comm=c d next_pid=6 "
           "next_prio=98 x=1",
           "sched_switch:   a:1 b:5 [120] D ==> c d:6 [98]",
           "sched_switch: task a:1 b:5 [120] (D) ==> c d:6 [98]",
           "    5:120:D ==> [000]     6: 98:R c d",
       }) {
    const Trace trace = load("a:1 b-5 [000] 1.000000: " + payload + "\n");
    EXPECT_EQ(ask(trace, "select tid, thread_name, priority from sched"), "6,c d,98") << payload;
    EXPECT_EQ(ask(trace, "select thread_name, state from thread_state where tid = 5"), "a:1 b,D") << payload;
    EXPECT_EQ(ask(trace, "select arg(0, 'prev_pid'), arg(0, 'next_comm')"), "5,c d") << payload;
  }
}

TEST(Lines, EveryFormOfWakeUpNamesItsThread) {
  for (const std::string payload : {
           "sched_wakeup: comm=c d pid=6 prio=98 success=1 target_cpu=002 state=W|m",
           "sched_waking: comm=c d pid=6 prio=98 target_cpu=002",
           "sched_wakeup_new: c d:6 [98] CPU:002",
           "sched_wakeup: task c d:6 [98] success=1 [002]",
           "    5:120:R   + [002]     6: 98:S c d",
       }) {
    EXPECT_EQ(ask("a-5 [000] 1.000000: " + payload, "select tid, thread_name, state from thread_state"),
              "6,c d,R")
        << payload;
  }
}

TEST(Lines, ANameMayLookLikeTheFieldsAroundIt) {
  const Trace trace = load(
      "x-5 [000] 1.000000: sched_switch: prev_comm=a ==> b prev_pid=5 prev_prio=120 prev_state=S ==> "
      "next_comm=c next_pid=9 next_pid=6 next_prio=120\n"
      "x-6 [000] 1.000001: sched_waking: comm=e pid=1 pid=7 prio=120 target_cpu=000\n");
  EXPECT_EQ(ask(trace, "select tid, name from thread"), "5,a ==> b; 6,c next_pid=9; 7,e pid=1");
  EXPECT_EQ(ask(trace, "select arg(1, 'comm'), arg(1, 'pid')"), "e pid=1,7");
}

TEST(Lines, StatesHaveOneSpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"D|W", "D"}, {"D|K", "D"}, {"D|N", "I"}, {"I", "I"},    {"x", "X"},   {"R+", "R+"},   {"t", "t"},
      {"K|S", "S"}, {"0", "R"},   {"130", "D"}, {"1026", "I"}, {"128", "I"}, {"4096", "R+"}, {"?", "NULL"},
  };
  for (const auto& [spelt, expected] : cases) {
    EXPECT_EQ(ask(Script().switch_to(5, spelt, 0), "select state from thread_state"), expected) << spelt;
  }
  EXPECT_EQ(
      ask("k-5 [000] 1.0: sched_switch: k:5 [120] W ==> swapper/0:0 [120]", "select state from thread_state"),
      "I")
      << "trace-cmd's letter for an idle kernel thread";
}

TEST(Lines, FunctionLinesAreEventsOnlyUnderTheirTracer) {
  const std::string lines = "sh-1 [000] 1.000000: tick: a\nsh-1 [000] 1.000001: do_timer <-tick\n";
  EXPECT_EQ(ask("# tracer: function\n" + lines, "select name, args from event"),
            "tick,a; function,do_timer <-tick");
  const Trace trace = load("# tracer: nop\n" + lines);
  EXPECT_EQ(ask(trace, "select name from event"), "tick");
  EXPECT_EQ(diagnosed(trace, "function_lines"), 1);
}

}  // namespace
}  // namespace zonetrace::test
