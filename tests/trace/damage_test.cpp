#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

std::string detail_of(const Trace& trace, const std::string& name) {
  return rows_of(trace.query("select detail from diagnostic where name = ?", {name}));
}

TEST(Damage, NothingIsJoinedAcrossLostEvents) {
  Script s;
  s.at(1, 1).switch_to(0, "R", 5).mark(5, "B|5|cut").at(2, 0).switch_to(0, "R", 6).mark(6, "B|6|safe");
  s.line("CPU:1 [LOST 37 EVENTS]")
      .at(8, 1)
      .mark(5, "E")
      .switch_to(5, "S", 0)
      .at(9, 0)
      .mark(6, "E")
      .switch_to(6, "S", 0);
  s.line("CPU:0 [3 EVENTS DROPPED]");
  const Trace trace = load(s);
  EXPECT_EQ(ask(trace, "select name, dur from slice"), "cut,NULL; safe,7");
  EXPECT_EQ(ask(trace, "select tid, dur from sched where tid != 0"), "5,NULL; 6,7");
  EXPECT_EQ(diagnosed(trace, "lost_events"), 40);
  EXPECT_EQ(trace.summary()->overview.at(0, "trust"), Value("partial"));
}

TEST(Damage, AGapMayBeAnnouncedAfterItsThreadHasMovedOn) {
  Script s;
  s.at(1, 1)
      .switch_to(0, "R", 5)
      .mark(5, "B|5|cut")
      .at(5, 0)
      .switch_to(0, "R", 5)
      .at(6)
      .mark(5, "E")
      .mark(5, "B|5|later");
  s.line("CPU:1 [EVENTS DROPPED]").at(7, 1).log(0, "tick:").at(8).mark(5, "E");
  EXPECT_EQ(ask(s, "select name, dur from slice"), "cut,NULL; later,2");
}

TEST(Damage, TheHeaderTellsOfOverwrittenAndMissingEvents) {
  Script s;
  s.line("# entries-in-buffer/entries-written: 5/25   #P:2").at(1000).log(5, "tick:");
  const Trace trace = load(s.line("##### CPU 1 buffer started ####").at(9000, 1).log(6, "tick:"));
  EXPECT_EQ(diagnosed(trace, "lost_events"), 20);
  EXPECT_EQ(diagnosed(trace, "missing_events"), 3);
  EXPECT_EQ(detail_of(trace, "late_cpus"),
            "the events of CPU 1 start late; all CPUs are covered from 0.000009");
}

TEST(Damage, UnreadLinesAreCountedAndTheFirstIsQuoted) {
  Script s;
  s.line("A title")
      .line("phone:/ $ atrace sched")
      .log(5, "tick:")
      .line("")
      .line("garbage")
      .line("x-5 [000] 1.2.3: y");
  const Trace trace = load(s.log(5, "sched_switch: prev_comm=a").mark(5, "C|5|no value").line("phone:/ $"));
  EXPECT_EQ(detail_of(trace, "unparsed_lines"), "2 lines could not be read, first line 5: \"garbage\"");
  EXPECT_EQ(diagnosed(trace, "malformed_events"), 2);
  EXPECT_EQ(ask(trace, "select count(*) from event"), "3");
}

TEST(Damage, TheFirstMalformedEventIsQuotedWhateverItsKind) {
  const Trace trace = load(Script().mark(5, "C|5|no value").log(5, "sched_switch: prev_comm=a"));
  EXPECT_NE(detail_of(trace, "malformed_events").find("first line 1: "), std::string::npos);
}

TEST(Damage, ALastLineCountsOnlyIfItIsWhole) {
  const std::string first = Script().switch_to(0, "R", 5);
  const std::string last = Script().at(7000).switch_to(5, "S", 0);
  for (std::size_t size = 3; size < last.find("next_prio=") + 11; ++size) {
    const Trace trace = load(first + last.substr(0, size));
    EXPECT_EQ(ask(trace, "select count(*) from event"), "1") << size;
    EXPECT_EQ(diagnosed(trace, "truncated"), 1) << last.substr(0, size);
  }
  EXPECT_EQ(ask(first + last.substr(0, last.size() - 1),
                "select count(*), (select count(*) from diagnostic) from event"),
            "2,0");
}

TEST(Damage, EventsArePairedInTimeOrderAndTiesKeepFileOrder) {
  const Trace trace = load(Script().at(9).mark(5, "E").at(4).mark(5, "B|5|a").mark(5, "B|5|b").mark(5, "E"));
  EXPECT_EQ(ask(trace, "select name, dur from slice"), "a,5; b,0");
  EXPECT_EQ(diagnosed(trace, "out_of_order"), 1);
}

TEST(Damage, AClockOfTicksIsNotPassedOffAsTime) {
  EXPECT_EQ(diagnosed(load("sh-1 [000] .... 90210: tick: a\n"), "clock_in_ticks"), 1);
}

TEST(Refusals, SayWhatTheFileIsInstead) {
  using namespace std::string_literals;
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {"\n\n", "blank lines"},
      {"capturing trace... done\nTRACE:\n# tracer: nop\n#\n", "no events"},
      {"$ adb shell atrace\nerror: device unauthorized.\n", "line 2: \"error: device unauthorized.\""},
      {"error: no devices\nList of devices\n", "line 1: \"error: no devices\""},
      {"<!DOCTYPE html>\n<p>404</p>", "HTML page"},
      {"\177ELF\2\1\0"s, "a program"},
      {"#\0 \0t\0r\0"s, "UTF-16 with no byte order mark"},
      {"sh-1 [0] 1.000000: tick: a\nsh-1 [9000] 1.000000: tick: a\n",
       "line 2 has CPU 9000, and the limit is 8,191"},
      {"sh-1 [000] 99999999999.000000: tick: a\n", "line 1"},
      {"sh-1 [000] 1.0: tick: a\n" + std::string(3 << 20, 'x'), "line 2 is longer than 1 MiB"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_NE(error_of(text).find(expected), std::string::npos) << error_of(text);
  }
}

TEST(Refusals, AStreamPastTheLimitIsRefused) {
  const auto trace = Trace::from_bytes(std::string(3 << 20, '\n'), {.max_unpacked_bytes = 1 << 20});
  EXPECT_NE(trace.error().message.find("limit of 1 MiB"), std::string::npos);
}

TEST(Damage, OnlyPromptsAndAShortTitleArePassedOver) {
  const std::string event = Script().log(5, "tick:");
  for (const char* prompt : {"$ cat trace", "130|sailfish:/ $", "me@box:~/a b$ ls", "[root@box tmp]# ",
                             "bash-5.1#", "box ~ % exit", "C:\\tools>adb shell"}) {
    EXPECT_EQ(diagnosed(load(event + prompt + "\n"), "unparsed_lines"), 0) << prompt;
  }
  for (const char* line :
       {"ERROR: buffer 100% full", "<...> [000] 1.150000: tracing_mark_write: E|1", "a -> b"}) {
    EXPECT_EQ(diagnosed(load(event + line + "\n"), "unparsed_lines"), 1) << line;
  }
  std::string other_output;
  for (int i = 0; i < 21; ++i) other_output += "something else\n";
  EXPECT_EQ(diagnosed(load(other_output + event), "unparsed_lines"), 21);
  EXPECT_EQ(diagnosed(load("sh-1 [x] 1.000000: tick:\n" + event), "unparsed_lines"), 1);
  EXPECT_EQ(diagnosed(load("# entries-in-buffer/entries-written: 30624/30624\n" + event), "missing_events"),
            0);
}

}  // namespace
}  // namespace zonetrace::test
