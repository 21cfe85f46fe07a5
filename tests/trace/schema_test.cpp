#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "support.hpp"
#include "trace/analysis/analyses.hpp"
#include "trace/tables/tables.hpp"

namespace zonetrace::test {
namespace {

using trace::ColumnSchema;
using trace::Meaning;
using trace::Role;
using trace::TableSchema;

std::string type_in_words(const Meaning& meaning) {
  if (meaning.unit == Unit::bytes) return "bytes";
  if (meaning.unit != Unit::none) return meaning.unit == Unit::timestamp ? "time" : "duration";
  if (meaning.type != ColumnType::integer) return meaning.type == ColumnType::text ? "text" : "number";
  return meaning.most == 1 ? "0 or 1" : "integer";
}

std::string filters_on(const Meaning& meaning) {
  const auto is = [&](Role role, std::string_view table) {
    return meaning.role == role || (meaning.role == Role::key && meaning.refers_to == table);
  };
  std::vector<std::string_view> flags;
  if (meaning.role >= Role::start && meaning.role <= Role::last_seen) flags.emplace_back("`--from`, `--to`");
  if (is(Role::thread, "thread") || is(Role::process, "process"))
    flags.emplace_back("`--process`, `--thread`");
  if (meaning.role == Role::cpu || meaning.role == Role::cpu_or_all) flags.emplace_back("`--cpu`");
  if (meaning.role == Role::slice) flags.emplace_back("all, by that slice");
  if (!meaning.named_as.empty()) flags.emplace_back("`--name`");
  return fmt::format("{}", fmt::join(flags, ", "));
}

std::string reference() {
  std::string text = R"(# Reference of the tables

<!-- Made from the tables' declarations: ZONETRACE_UPDATE_DOCS=1 ./dev test -R Schema -->

Times and durations are integer nanoseconds, and what is unknown is NULL. [Tables and SQL](tables.md) says how the rows
come about, and [Why it was slow](why.md) how the analyses do.
)";
  for (const TableSchema* table : trace::shown_tables()) {
    const bool is_analysis = trace::find_analysis(table->name()) != nullptr;
    text += fmt::format("\n## {}\n\nOne row is {}.\n\n| Column | Type | Holds |{}\n|---|---|---|{}\n",
                        table->name(), table->help(), is_analysis ? "" : " Filtered by |",
                        is_analysis ? "" : "---|");
    for (const ColumnSchema& column : table->columns()) {
      if (!column.is_shown()) continue;
      std::vector<std::string_view> words(column.meaning.words.begin(), column.meaning.words.end());
      std::erase(words, "");
      text += fmt::format("| `{}` | {} | {}{} |{}\n", column.name, type_in_words(column.meaning), column.help,
                          words.empty() ? "" : fmt::format(": `{}`", fmt::join(words, "`, `")),
                          is_analysis ? "" : " " + filters_on(column.meaning) + " |");
    }
  }
  return text;
}

TEST(Schema, TheReferenceInTheDocsIsCurrent) {
  const std::string path = ZONETRACE_SOURCE_DIR "/docs/reference.md";
  if (std::getenv("ZONETRACE_UPDATE_DOCS") != nullptr) std::ofstream(path) << reference();
  std::stringstream stored;
  stored << std::ifstream(path).rdbuf();
  EXPECT_EQ(stored.str(), reference()) << "run: ZONETRACE_UPDATE_DOCS=1 ./dev test -R Schema";
}

TEST(Schema, DeclarationsAreSound) {
  for (const TableSchema& table : trace::model_tables()) {
    std::set<std::string> names;
    for (const ColumnSchema& column : table.columns()) {
      SCOPED_TRACE(fmt::format("{}.{}", table.name(), column.name));
      const Meaning& meaning = column.meaning;
      EXPECT_TRUE(names.insert(column.name).second);
      EXPECT_TRUE(meaning.refers_to.empty() || meaning.is_pooled() ||
                  trace::find_model_table(meaning.refers_to));
      EXPECT_TRUE(meaning.is_free_text() ? column.cell != nullptr : column.number || column.cell);
      EXPECT_TRUE(column.number || (meaning.role == Role::plain && meaning.named_as.empty()));
      EXPECT_TRUE(meaning.role != Role::length || column.name.ends_with("dur"));
    }
    EXPECT_TRUE(!table.holds_records() || table.columns().front().meaning.role == Role::start);
  }
}

TEST(Schema, EveryTableHasItsDeclaredTypesWithOrWithoutRows) {
  for (const Trace& trace : {load_example(), load("a-1 [000] 1.0: tick: x\n")}) {
    for (const TableSchema* schema : trace::shown_tables()) {
      const std::string name(schema->name());
      const std::vector<Column> declared = schema->result_columns();
      for (const Table& table : {*trace.table(name), *trace.query("select * from " + name)}) {
        ASSERT_EQ(table.columns().size(), declared.size()) << name;
        for (std::size_t i = 0; i < declared.size(); ++i) {
          EXPECT_EQ(table.columns()[i].type, declared[i].type) << name << "." << declared[i].name;
          EXPECT_EQ(table.columns()[i].unit, declared[i].unit) << name << "." << declared[i].name;
        }
      }
    }
  }
}

TEST(Schema, AResultColumnKeepsItsTypeAndUnit) {
  using enum ColumnType;
  struct Case {
    std::string_view sql;
    ColumnType type;
    Unit unit = Unit::none;
  };
  constexpr Case cases[] = {
      {"select name as n from slice", text},
      {"select name as n from slice where 0", text},
      {"select d from (select dur as d from slice) where 0", integer, Unit::duration},
      {"select sum(dur) from slice", integer, Unit::duration},
      {"select SUM (dur) as total from slice", integer, Unit::duration},
      {"with t as (select sum(cost) c from finding group by kind) select max(c) from t", integer,
       Unit::duration},
      {"select avg(dur) a, name from slice group by name having count(*) > 1 order by sum(dur)", real,
       Unit::duration},
      {"select ifnull(max(dur, 0), min(1, 2)) from slice", integer, Unit::duration},
      {"select min(ts) start from event where name != 'sum(' -- max(", integer, Unit::timestamp},
      {"select sum(distinct dur), max(dur) filter (where depth > (0)) from slice", integer, Unit::duration},
      {"select sum(dur) over (order by ts), min(dur) over w from slice window w as ()", integer,
       Unit::duration},
      {"select sum(dur) from slice union all select count(*) from slice", integer},
      {"select sum(dur) / 1e6 from slice", real},
      {"select sum(dur > 5) from slice", integer},
      {"select count(dur) from slice", integer},
      {"select sum(1) as dur from slice", integer},
      {"select depth from slice union select 0.5", number},
      {"select depth from slice union select 'deep'", any},
      {"select null", any},
  };
  const Trace trace = load_example();
  for (const Case& c : cases) {
    const Column column = trace.query(c.sql).value().columns().front();
    EXPECT_EQ(column.type, c.type) << c.sql;
    EXPECT_EQ(column.unit, c.unit) << c.sql;
  }
}

TEST(Schema, ACounterHasItsUnitWhereThatIsKnown) {
  const std::string text =
      Script().at(1).log(7, "cpu_frequency: state=300000 cpu_id=0").mark(7, "C|7|gpufreq step|3");
  EXPECT_EQ(ask(text, "select name, unit from counter"), "cpufreq,kHz; gpufreq step,NULL");
}

TEST(Schema, HelpSaysWhatATableOrColumnHolds) {
  EXPECT_EQ(ask(load_example(),
                "select help('GAP'), help('thread', 'name'), help('thread', 'idle'), help('nothing')"),
            "a stretch whose events are missing,its last name,NULL,NULL");
}

}  // namespace
}  // namespace zonetrace::test
