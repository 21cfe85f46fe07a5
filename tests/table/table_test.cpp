#include "zonetrace/table.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace zonetrace {
namespace {

Table make_table(std::vector<Column> columns, const std::vector<std::vector<Value>>& rows) {
  TableBuilder builder(std::move(columns));
  for (const auto& row : rows) builder.add_row(row);
  return std::move(builder).finish();
}

Table stays() {
  return make_table({{"ts", Unit::timestamp}, {"name"}, {"dur", Unit::duration}},
                    {{1'500'000'000, "RenderThread number one", 41'200'000}, {2'000'000'000, "ui", {}}});
}

TEST(Table, SelectionsCompose) {
  const Table numbers = make_table({{"n"}, {"word"}}, {{0, "zero"}, {1, "one"}, {2, "two"}, {3, "three"}});
  const std::vector<std::string> word = {"word"};
  const Table picked = numbers.with_rows({3, 1, 0}).with_columns(word)->with_rows({1, 0}).head(1);
  ASSERT_EQ(picked.row_count(), 1U);
  EXPECT_EQ(picked.at(0, "word"), Value("one"));
  const std::vector<std::string> unknown = {"colour"};
  EXPECT_EQ(numbers.with_columns(unknown).error().kind, ErrorKind::bad_argument);
}

TEST(TableFormat, AlignsAndShowsUnits) {
  EXPECT_EQ(*to_string(stays()),
            "      TS  NAME                         DUR\n"
            "1.500000  RenderThread number one  41.2 ms\n"
            "2.000000  ui                             -\n");
}

TEST(TableFormat, CutsTextButNoNumberToFit) {
  EXPECT_EQ(*to_string(stays(), {.width = 30}),
            "      TS  NAME             DUR\n"
            "1.500000  RenderThre\xe2\x80\xa6  41.2 ms\n"
            "2.000000  ui                 -\n");
}

TEST(TableFormat, CountsWideCharactersAsTwoCells) {
  EXPECT_EQ(*to_string(make_table({{"a"}, {"b"}}, {{"\xe6\xb8\xb2", 1}, {"abc", 2}})),
            "A    B\n\xe6\xb8\xb2   1\nabc  2\n");
}

TEST(Csv, TextStaysText) {
  struct Case {
    const char* why;
    Value value;
    std::string_view expected;
  };
  const Case cases[] = {
      {"a formula", "=1+1", "'=1+1"},
      {"a formula after spaces", " @SUM(A1)", "' @SUM(A1)"},
      {"a formula in a cell that a semicolon would start", "a;=1", "\"a;=1\""},
      {"a tab can start a formula, too", "\t=1", "\\x09=1"},
      {"a negative number is no formula", -5, "-5"},
      {"quotes and commas", "say \"a\", b", R"("say ""a"", b")"},
      {"empty text is not NULL", "", "\"\""},
      {"NULL", {}, ""},
      {"a real loses no digit", 0.1, "0.1"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(*to_string(make_table({{"v"}}, {{c.value}}), {Format::csv}),
              "v\n" + std::string(c.expected) + "\n")
        << c.why;
  }
}

TEST(Json, KeepsEveryColumnAndStaysValid) {
  const Table joined = make_table({{"ts"}, {"ts"}}, {{INT64_MAX, HUGE_VAL}});
  EXPECT_EQ(*to_string(joined, {Format::jsonl}), "{\"ts\":9223372036854775807,\"ts:2\":null}\n");
  EXPECT_EQ(*to_string(joined.head(0), {Format::json}), "[]\n");
}

TEST(WriteTable, StopsAtTheFirstFailureOfItsSink) {
  Table many(1'000'000);
  many.add_column({"n"}, [](std::size_t, std::string&) { return Cell(std::int64_t{1}); });
  int pieces = 0;
  const auto written = write_table(many, {Format::csv}, [&](std::string_view) -> Result<void> {
    ++pieces;
    return Error{"disk full"};
  });
  EXPECT_EQ(written.error().message, "disk full");
  EXPECT_EQ(pieces, 1);
}

TEST(WriteTable, KeepsTheRowsOfALongTableInOrder) {
  for (const std::size_t count : {4096U, 4097U, 20'000U}) {
    Table numbers(count);
    numbers.add_column({"n"},
                       [](std::size_t row, std::string&) { return Cell(static_cast<std::int64_t>(row)); });
    std::string expected = "n\n";
    for (std::size_t row = 0; row < count; ++row) expected += std::to_string(row) + "\n";
    EXPECT_TRUE(*to_string(numbers, {Format::csv}) == expected) << count;
  }
}

}  // namespace
}  // namespace zonetrace
