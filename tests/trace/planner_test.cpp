#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

#include "trace/support.hpp"

// Whatever a plan takes on, the rows are those that SQLite gives for an ordinary copy of the table.
namespace zonetrace::test {
namespace {

const std::vector<std::string> planned_tables = {"event", "sched",     "thread_state", "slice",   "counter",
                                                 "why",   "why_chain", "why_typical",  "cpu_time"};

/// The example, with a counter that mixes types and names that differ only in case or in high bytes.
Trace trace_with_awkward_values() {
  std::stringstream text;
  text << std::ifstream(ZONETRACE_SOURCE_DIR "/examples/music-player.txt").rdbuf();
  Script more;
  more.at(5'121'000'000'000);
  for (const char* value : {"2.5", "2", "-0.5", "9007199254740993", "3"})
    more.mark(7, std::string("C|7|mixed|") + value);
  for (const char* name : {"Layout", "é", "4100", "layout 2", "layout "})
    more.mark(7, std::string("B|7|") + name).mark(7, "E");
  return load(text.str() + std::string(more));
}

/// Writes queries whose tables are named `@NAME`.
class QueryWriter {
 public:
  explicit QueryWriter(Sql& sql) : sql_(sql) {}

  /// And whether it fixes the order of its rows.
  std::pair<std::string, bool> next() {
    table_ = pick(planned_tables);
    std::string from = " from @" + table_ + " a";
    if (below(4) == 0) {
      const std::string other = pick(planned_tables);
      from += pick({" join @", " left join @"}) + other + " b on " + join_condition(other);
    }
    for (std::size_t i = below(4), all = i; i > 0; --i)
      from += (i == all ? " where " : pick({" and ", " and ", " or "})) + condition();

    std::string keys, order;
    for (std::size_t i = 1 + below(3); i > 0; --i) {
      const std::string key = "a." + column_of(table_);
      keys += key + (i > 1 ? ", " : "");
      order += key + pick({"", "", " desc", " nulls last"}) + (i > 1 ? ", " : "");
    }
    const std::string grouped =
        "select " + keys + ", count(*), max(a." + column_of(table_) + ")" + from + " group by " + keys;
    switch (below(5)) {
      case 0:
        return {"select " + keys + from + " order by " + order + pick({"", " limit 3"}), true};
      case 1:
        return {grouped + " order by " + order, true};
      case 2:
        return {grouped, false};
      case 3:
        return {"select distinct " + keys + from, false};
      default:
        return {"select " + keys + from, false};
    }
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string pick(const std::vector<std::string>& words) { return words[below(words.size())]; }

  std::string column_of(const std::string& table) {
    const Table names = *sql_.query("select name from pragma_table_info(?)", {table});
    // The first columns are those that a table is searched by.
    return names.at(below(2) == 0 ? below(2) : below(names.row_count()), 0).text();
  }

  std::string value_of(const std::string& column) {
    const Table values = *sql_.query("select quote(" + column + ") from plain_" + table_);
    const std::string value = values.at(below(values.row_count()), 0).text();
    return pick({value, value, value, value, value + " + 0.5", value + " + 0.0", value + " || ''", "null"});
  }

  std::string condition() {
    const std::string column = column_of(table_);
    if (below(8) == 0) return "a." + column + " in (select upper(" + value_of(column) + ") collate nocase)";
    if (below(8) == 0) return "a." + column + " in (" + value_of(column) + ", " + value_of(column) + ")";
    const std::string left =
        "a." + column + pick({" = ", " = ", " = ", " is ", " < ", " <= ", " > ", " >= "});
    return left + value_of(column) + pick({"", "", "", "", " collate nocase", " collate rtrim"});
  }

  std::string join_condition(const std::string& other) {
    const std::string left = "b." + column_of(other);
    return left + pick({" = a.", " = a.", " is a."}) + column_of(table_);
  }

  Sql& sql_;
  std::mt19937 random_{1};
  std::string table_;
};

std::string with_tables(std::string query, std::string_view prefix) {
  for (std::size_t at = 0; (at = query.find('@', at)) != std::string::npos;) query.replace(at, 1, prefix);
  return query;
}

std::vector<std::string> lines_from(Sql& sql, const std::string& query, bool is_ordered) {
  const auto rows = sql.query(query);
  if (!rows) throw std::runtime_error(query + ": " + rows.error().message);
  std::istringstream csv(*to_string(*rows, {Format::csv}));
  std::vector<std::string> lines;
  for (std::string line; std::getline(csv, line);) lines.push_back(line);
  if (!is_ordered) std::sort(lines.begin(), lines.end());
  return lines;
}

TEST(Planner, GivesWhatOrdinaryTablesGive) {
  auto sql = trace_with_awkward_values().sql();
  for (const std::string& table : planned_tables)
    ASSERT_TRUE(sql->query(("create table plain_" + table).append(" as select * from " + table)));
  QueryWriter writer(*sql);
  std::string steps;
  for (int i = 0; i < 600; ++i) {
    const auto [query, is_ordered] = writer.next();
    ASSERT_EQ(lines_from(*sql, with_tables(query, ""), is_ordered),
              lines_from(*sql, with_tables(query, "plain_"), is_ordered))
        << query;
    for (const std::string& line : lines_from(*sql, "explain query plan " + with_tables(query, ""), true))
      steps += line.substr(std::min(line.find(':'), line.size()));
  }
  for (const char step : std::string_view("#~*=<>@+-"))
    EXPECT_NE(steps.find(step), std::string::npos) << step;
}

TEST(Planner, GroupsByNameWithoutSqlitesSorter) {
  const Trace trace = load_example();
  for (const std::string query : {"select name, count(*) from event group by name",
                                  "select state, tid, sum(dur) from thread_state group by 1, 2",
                                  "select * from sched order by cpu desc, ts"})
    EXPECT_EQ(trace.query("explain query plan " + query)->row_count(), 1U) << query;
}

TEST(Planner, FindsTheFirstAndLastTimeWithoutAScan) {
  const Trace trace = load_example();
  // Only the first row that each looks at may be tested, as the others overflow.
  const auto only_at = [](const std::string& id) {
    return " from event where abs(-9223372036854775807 - (id != " + id + "))";
  };
  EXPECT_EQ(ask(trace, "select min(ts)" + only_at("0")), "5120000000000");
  EXPECT_EQ(ask(trace, "select max(id)" + only_at("166")), "166");
}

TEST(Planner, WorksOutWhyForOneSliceAlone) {
  const Trace trace = load_example();
  for (const std::string table : {"why", "why_chain", "why_typical"}) {
    const std::string join =
        "select count(*) from slice s join " + table + " w on w.slice_id = s.id where s.name = 'layout'";
    EXPECT_TRUE(ask(trace, "explain query plan " + join).ends_with(":A@")) << table;

    const Table types = *trace.query("select name, type from pragma_table_info(?)", {table});
    for (std::size_t i = 0; i < types.row_count(); ++i) {
      const std::string name = types.at(i, "name").text();
      const std::string wrong = types.at(i, "type") == Value("TEXT") ? "'integer'" : "'text'";
      EXPECT_EQ(ask(trace, ("select 1 from " + table).append(" where typeof(" + name).append(") = " + wrong)),
                "")
          << name;
    }
  }
  EXPECT_EQ(ask(trace, "select count(*) from why where slice_id = 13 or dur = 14900000"),
            ask(trace, "select count(*) from why where +slice_id = 13 or +dur = 14900000"));
  EXPECT_EQ(rows_of(trace.sql({.threads = {"Audio Mixer"}})->query("select * from why where slice_id = 13")),
            "");
}

}  // namespace
}  // namespace zonetrace::test
