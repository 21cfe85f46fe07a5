#include <gtest/gtest.h>

#include "trace/support.hpp"

namespace zonetrace::test {
namespace {

Trace two_apps() {
  Script s;
  s.line("ple.long.player-5 (5) [000] .... 1.0: tracing_mark_write: B|5|frame 1");
  s.line("Audio Out-6 (5) [001] .... 2.0: sched_waking: comm=lone pid=9 prio=1");
  s.line("ple.long.player-5 (5) [000] .... 3.0: tracing_mark_write: E");
  s.line("other-7 (7) [000] .... 3.0: tracing_mark_write: B|7|never ends");
  s.line("6-8 (7) [001] .... 4.0: tracing_mark_write: S|7|load|1");
  s.line("lone-9 (-----) [001] .... 5.0: tracing_mark_write: C|5|level|3");
  return load(s);
}

std::string notes_of(const Result<Table>& table) {
  std::string all;
  for (const std::string& note : table->notes()) all += note;
  return all;
}

TEST(Filters, PickEvents) {
  struct Case {
    const char* why;
    Filter filter;
    const char* ids;
  };
  const Case cases[] = {
      {"a wildcard", {.threads = {"Au*O*"}}, "1"},
      {"a name matches whole", {.threads = {"Audio"}}, ""},
      {"digits are an id, not the thread called 6", {.threads = {"6"}}, "1"},
      {"a long name matches its kept tail", {.threads = {"com.example.long.player"}}, "0; 2"},
      {"a thread is concerned by its wake-up", {.threads = {"lone"}}, "1; 5"},
      {"a process is all its threads", {.processes = {"5"}}, "0; 1; 2"},
      {"repeats widen", {.threads = {"6", "other"}}, "1; 3"},
      {"different flags narrow", {.processes = {"5", "7"}, .cpus = {1}}, "1; 4"},
      {"by name", {.names = {"sched_*"}}, "1"},
      {"the range is half-open", {.from = "2", .to = "4.0"}, "1; 2; 3"},
      {"from the start", {.from = "+2500ms"}, "4; 5"},
  };
  const Trace trace = two_apps();
  for (const Case& c : cases) EXPECT_EQ(rows_of(trace.events(c.filter), {"id"}), c.ids) << c.why;
}

TEST(Filters, KeepOverlappingRowsWholeAndTheirIds) {
  const Trace trace = two_apps();
  EXPECT_EQ(rows_of(trace.slices({.from = "2", .to = "2.5"}), {"id", "dur"}), "0,2000000000");
  EXPECT_EQ(rows_of(trace.slices({.from = "3"}), {"id"}), "1; 2");
  EXPECT_EQ(rows_of(trace.slices({.names = {"frame"}}), {"id"}), "0");
  EXPECT_EQ(rows_of(trace.slices({.processes = {"other"}}), {"id"}), "1; 2");
  EXPECT_EQ(rows_of(trace.slices({.threads = {"other"}}), {"id"}), "1");
  EXPECT_EQ(rows_of(trace.threads({.cpus = {1}, .to = "3"}), {"tid"}), "6; 9");
  EXPECT_EQ(rows_of(trace.processes({.threads = {"Audio Out"}}), {"pid"}), "5");
  EXPECT_EQ(rows_of(trace.counters({.processes = {"5"}}), {"name"}), "level");
}

TEST(Filters, ARowThatEndedInAGapDoesNotReachPastIt) {
  const Trace trace =
      load(Script().at(10).switch_to(0, "R", 5).at(20).switch_to(6, "S", 7).at(40).log(7, "tick:"));
  EXPECT_EQ(rows_of(trace.sched({.from = "15ns"}), {"tid"}), "5; 7");
  EXPECT_EQ(rows_of(trace.sched({.from = "30ns"}), {"tid"}), "7");
  EXPECT_EQ(rows_of(trace.states({.names = {"S"}}), {"tid"}), "6");
}

TEST(Filters, SayWhatTheyDid) {
  const Trace trace = two_apps();
  const auto lone = trace.events({.processes = {"lone"}});
  EXPECT_EQ(rows_of(lone, {"id"}), "1; 5");
  EXPECT_EQ(notes_of(lone), "--process 'lone' matched 1 thread whose process the trace does not name");
  EXPECT_EQ(notes_of(trace.events({.threads = {"audio"}})),
            "no thread matches 'audio'; did you mean 'Audio Out'?");
  EXPECT_EQ(notes_of(trace.slices({.names = {"nevre ends"}})),
            "no slice matches 'nevre ends'; did you mean 'never ends'?");
  EXPECT_EQ(notes_of(trace.events({.processes = {"Audio Out"}})),
            "no process matches 'Audio Out', but a thread does: use --thread");
  EXPECT_NE(notes_of(trace.events({.to = "250ms"})).find("runs from 1.000000 to 5.000000"),
            std::string::npos);
  EXPECT_NE(notes_of(trace.counters({.from = "6"})).find("level was last 3"), std::string::npos);
  EXPECT_NE(notes_of(trace.sched()).find("no sched_switch"), std::string::npos);
}

TEST(Filters, RefuseTimesThatMakeNoSense) {
  const Trace trace = two_apps();
  for (const Filter& filter :
       {Filter{.from = "soon"}, Filter{.to = "14186690000000"}, Filter{.from = "3", .to = "2"}}) {
    EXPECT_EQ(trace.events(filter).error().kind, ErrorKind::bad_argument);
  }
}

TEST(Summary, CutsCpuTimeToTheRange) {
  const Trace trace =
      load(Script().at(0).switch_to(0, "R", 5).at(60).switch_to(5, "S", 0).at(100).switch_to(0, "R", 6));
  EXPECT_EQ(rows_of(trace.summary()->processes, {"name", "tid", "cpu_dur", "share"}), "t5,5,60,60.000000");
  const auto part = trace.summary({.from = "50ns"});
  EXPECT_EQ(rows_of(part->processes, {"cpu_dur"}), "10");
  EXPECT_EQ(rows_of(part->overview, {"dur", "busy", "trust"}), "100,20.000000,good");
  EXPECT_EQ(rows_of(part->hints, {"missing"}), "sched_waking; tgid");
}

TEST(Summary, CountsAThreadThatNeverLeavesItsCpu) {
  const auto summary =
      load(Script().at(0, 1).log(6, "tick:").at(20).switch_to(0, "R", 5).at(100, 1).log(6, "tick:"))
          .summary();
  EXPECT_EQ(rows_of(summary->processes.head(1), {"tid", "cpu_dur"}), "5,80");
  EXPECT_EQ(rows_of(summary->cpus, {"busy"}), "100.000000; NULL");
}

TEST(Filters, OnSqlTheySayWhatTheyDidToTheTablesThatWereRead) {
  auto sql = two_apps().sql({.names = {"frame"}});
  EXPECT_EQ(notes_of(sql->query("select * from slice")), "");
  EXPECT_EQ(notes_of(sql->query("select * from slice join thread using (utid)")),
            "no thread matches 'frame'the filters narrow each of thread, slice; to narrow only one side of a "
            "join, use WHERE");
}

}  // namespace
}  // namespace zonetrace::test
