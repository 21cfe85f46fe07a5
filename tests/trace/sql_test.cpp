#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "trace/support.hpp"
#include "zonetrace/convert.hpp"

namespace zonetrace::test {
namespace {

TEST(Sql, TheExampleFillsEveryTableWithThePromisedColumns) {
  const std::string of_thread = " tid thread_name upid pid process_name";
  const std::pair<std::string, std::string> tables[] = {
      {"process", "upid pid name first_ts last_ts cpu_dur"},
      {"thread", "utid tid name upid pid process_name first_ts last_ts cpu_dur"},
      {"event", "id ts cpu utid name args" + of_thread},
      {"sched", "ts dur cpu utid end_state priority" + of_thread},
      {"thread_state", "ts dur utid state cpu waker_utid waker_kind io_wait blocked_function" + of_thread +
                           " waker_tid waker_name"},
      {"slice", "id ts dur name base_name kind utid cpu track depth parent_id self_dur" + of_thread},
      {"flow", "from_slice_id to_slice_id"},
      {"counter", "ts name value upid pid process_name cpu unit"},
      {"cpu", "cpu cluster class max_khz capacity"},
      {"metadata", "name value"},
      {"diagnostic", "name count detail"},
  };
  const Trace trace = load_example();
  for (const auto& [name, columns] : tables) {
    EXPECT_EQ(rows_of(trace.query("select group_concat(name, ' ') from pragma_table_info(?)", {name})),
              columns);
    EXPECT_FALSE(trace.table(name)->empty()) << name;
  }
}

TEST(Sql, IndexesGiveWhatAnOrdinaryTableGives) {
  const Trace trace = load_example();
  auto sql = trace.sql();
  ASSERT_TRUE(sql->query(
      "create table copy(id integer, ts integer, dur integer, name text, tid integer, parent_id integer);"
      "insert into copy select id, ts, dur, name, tid, parent_id from slice"));
  for (const std::string condition : {
           "tid = 4100",
           "tid = '4100'",
           "tid = 4100.0",
           "tid = 4100.5",
           "tid = null",
           "tid in (4100, 612)",
           "tid = 4100 and tid = 612",
           "name = 'layout'",
           "name = 'LAYOUT' collate nocase",
           "name in (select 'LAYOUT' collate nocase)",
           "name in ('layout', 'LAYOUT', 'mix', null, 5) and id > 3",
           "name in (select 1 where 0)",
           "name = 'mix  ' collate rtrim",
           "name = 5",
           "name = x'6d6978'",
           "name = 'mix' and tid = 4130",
           "id = 3",
           "id = -1",
           "id = '3'",
           "id > 3 and id <= 7",
           "id < 2.5",
           "id >= 'text'",
           "id < 1e300",
           "id > 7 and id < 3",
           "ts >= 5120017737000",
           "ts > 5120017737000 and tid = 4100",
           "ts between 5120.0e9 and 5120.02e9",
           "parent_id = 5",
           "parent_id is 5",
           "parent_id is (select null)",
           "id is (select null)",
           "tid = 4130 or name = 'layout'",
       }) {
    EXPECT_EQ(rows_of(sql->query("select id from slice where " + condition + " order by id")),
              rows_of(sql->query("select id from copy where " + condition + " order by id")))
        << condition;
  }
}

TEST(Sql, JoinsLookUpTheirInnerTable) {
  const Trace trace = load_example();
  for (const std::string join : {
           "slice a join slice b on b.id = a.parent_id",
           "slice a join event b on b.name = a.name",
           "slice a join slice b on b.parent_id is a.tid",
           "sched a join sched b on b.rowid = a.rowid + 1",
           "sched a join event b on b.ts = a.ts + a.dur",
           "slice a join thread_state b on b.utid = a.utid and b.ts between a.ts and a.ts + a.dur",
           "sched a join event b on b.tid = a.tid",
       }) {
    // An empty plan after the colon would be a scan of the whole table for each outer row.
    const Table plan = *trace.query("explain query plan select count(*) from " + join);
    EXPECT_FALSE(plan.at(plan.row_count() - 1, "detail").text().ends_with(':')) << join;
  }
}

TEST(Sql, ArgGivesOneField) {
  Script s;
  s.log(5,
        "vendor: who=Player Aud Mixe n=-007 old_n=1 flags=0x10 big=0xffffff8008080000 none= a=1,b=2 "
        "[action=NET_RX]");
  EXPECT_EQ(ask(s,
                "select arg(0, 'who'), arg(0, 'n') + 1, arg(0, 'flags'), arg(0, 'big'), arg(0, 'none'), "
                "arg(0, 'a'), arg(0, 'action')"),
            "Player Aud Mixe,-6,16,0xffffff8008080000,,1,NET_RX");
  EXPECT_EQ(ask(s, "select arg(0, 'ho'), arg(1, 'n'), arg(-1, 'n'), arg(null, 'n'), arg(0, null)"),
            "NULL,NULL,NULL,NULL,NULL");
}

TEST(Sql, PercentilesInterpolateAndStayExact) {
  const Trace trace = load_example();
  const auto over = [&](const std::string& what, const std::string& values) {
    return ask(trace, "with t(x) as (values " + values + ") select " + what + " from t");
  };
  EXPECT_EQ(
      over("percentile(x, 0), median(x), percentile(x, 90), percentile(x, 100)", "(30), (10), (null), (20)"),
      "10,20,28,30");
  EXPECT_EQ(over("median(x)", "(1), (2)"), "1.500000");
  EXPECT_EQ(over("median(x)", "(1), (2.5), (0.5)"), "1.000000");
  EXPECT_EQ(over("median(x)", "(1700000000999999901), (1700000000999999903)"), "1700000000999999902");
  EXPECT_EQ(over("median(x)", "(null)"), "NULL");
  EXPECT_EQ(over("percentile(x, 101)", "(1)"), "SQL: percentile(x, p) needs a p from 0 to 100");
}

TEST(Sql, OnlyATimeIsShownAsOne) {
  const Table row = *load_example().query(
      "select ts, s.dur, sum(s.dur), count(dur), sum(dur) / 1000 as dur, max(ts / dur) from slice s");
  std::vector<Unit> units;
  for (const Column& column : row.columns()) units.push_back(column.unit);
  EXPECT_EQ(units, (std::vector{Unit::timestamp, Unit::duration, Unit::duration, Unit::none, Unit::none,
                                Unit::none}));
}

TEST(Sql, ErrorsPointTheWay) {
  const Trace trace = load_example();
  EXPECT_NE(ask(trace, "select * from slices").find("the tables are process, thread"), std::string::npos);
  EXPECT_EQ(ask(trace, "select s.prio from sched s"),
            "SQL: no such column: s.prio; did you mean 'priority'?");
  EXPECT_EQ(trace.query("select ?").error().kind, ErrorKind::bad_argument);
  EXPECT_FALSE(trace.query("delete from slice"));
}

TEST(Sql, AFilterNarrowsEveryTable) {
  EXPECT_EQ(rows_of(load_example()
                        .sql({.threads = {"Audio Mixer"}})
                        ->query("select distinct name from slice where id > 0")),
            "mix");
}

TEST(Sql, SavingNoRowsIsAnError) {
  const std::string file = testing::TempDir() + "zonetrace-vacuum-" + std::to_string(getpid());
  EXPECT_FALSE(load_example().query("vacuum into ?", {file}));
  EXPECT_FALSE(std::filesystem::remove(file));
}

TEST(Trace, NoConversionReplacesItsFile) {
  const std::string file = testing::TempDir() + "zonetrace-input-" + std::to_string(getpid());
  ASSERT_TRUE(convert(load_example(), TraceFormat::systrace, file));
  const Trace trace = *Trace::load(file);
  for (const Trace& source : {trace, *cut(trace, {.to = "+9ms"})}) {
    const auto converted = convert(source, TraceFormat::chrome, file);
    EXPECT_TRUE(!converted && converted.error().kind == ErrorKind::bad_argument);
  }
  std::filesystem::remove(file);
}

TEST(Trace, ATableOutlivesItsTrace) {
  const Table events = *load_example().events({.names = {"task_rename"}});
  EXPECT_EQ(events.at(0, "args").text(),
            "pid=4142 oldcomm=.example.player newcomm=cover loader oom_score_adj=0");
}

TEST(Sql, TheLastRowBeforeATimeNeedsNoSort) {
  const Trace trace = load_example();
  const std::string last =
      "select value from counter where name = 'cpufreq' and cpu = 0 and ts <= 5120050000000 order by ts desc";
  EXPECT_EQ(ask(trace, last), "1320000; 1805000");
  EXPECT_EQ(trace.query("explain query plan " + last)->row_count(), 1U);
  EXPECT_EQ(ask(trace, "select rowid from sched where rowid between 3 and 5 order by rowid desc"), "5; 4; 3");
}

}  // namespace
}  // namespace zonetrace::test
