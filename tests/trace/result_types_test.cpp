#include <gtest/gtest.h>

#include "trace/support.hpp"
#include "zonetrace/compare.hpp"

namespace zonetrace::test {
namespace {

/// Also where there is no row, or a column has only NULL.
void expect_typed_alike(const Table& full, const Table& other) {
  ASSERT_FALSE(full.empty());
  ASSERT_EQ(full.columns().size(), other.columns().size());
  for (std::size_t i = 0; i < full.columns().size(); ++i) {
    const auto& column = other.columns()[i];
    const Value cell = full.at(0, i);
    EXPECT_EQ(column.type, full.columns()[i].type) << column.name;
    EXPECT_NE(column.type, ColumnType::any) << column.name;
    if (cell.is_null()) continue;
    EXPECT_EQ(column.type, cell.is_text()   ? ColumnType::text
                           : cell.is_real() ? ColumnType::real
                                            : ColumnType::integer)
        << column.name;
  }
}

TEST(ResultTypes, OfWhy) {
  const Trace trace = load_example();
  const Explanation some = *trace.explain({.slices = {13}}, 1);
  const Explanation nothing = *trace.explain({.filter = {.names = {"no such slice"}}}, 1);
  for (const auto part :
       {&Explanation::subjects, &Explanation::causes, &Explanation::chain, &Explanation::typical})
    expect_typed_alike(some.*part, nothing.*part);
}

TEST(ResultTypes, OfHotSpotsAndDiffs) {
  const zonetrace::Run run{load_example()};
  expect_typed_alike(hot_spots(run)->table, hot_spots(run, {.filter = {.names = {"no such slice"}}})->table);
  expect_typed_alike(diff(run, run, {}, {.fail_above = 10})->table, diff(run, run)->table);
  const Table per_call = diff(run, run, {.weight = ZoneWeight::calls}, {.per = "mix"})->table;
  EXPECT_EQ(per_call.columns()[*per_call.find_column("old_total")].type, ColumnType::real);
}

}  // namespace
}  // namespace zonetrace::test
