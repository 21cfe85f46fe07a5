#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <vector>

#include "trace/model/model.hpp"

namespace zonetrace::trace {
namespace {

template <class Column>
void expect_rows(const Column& column, const std::vector<typename Column::value_type>& values) {
  ASSERT_EQ(column.size(), values.size());
  for (std::size_t row = 0; row < values.size(); ++row) ASSERT_EQ(column[row], values[row]) << row;
}

template <class Column>
void expect_read_back(const std::vector<typename Column::value_type>& values) {
  Column column;
  for (const auto value : values) {
    column.push_back(value);
    ASSERT_EQ(column[column.size() - 1], value);
  }
  expect_rows(column, values);
}

template <class Column>
void expect_read_back_in_bulk(const std::vector<typename Column::value_type>& values) {
  expect_read_back<Column>(values);
  Column column;
  std::span rest(values);
  for (std::size_t size = 1; !rest.empty(); size = size * 7 % 601) {
    const auto part = rest.first(std::min(size, rest.size()));
    column.append(part, std::identity());
    rest = rest.subspan(part.size());
  }
  expect_rows(column, values);
}

TEST(NarrowColumn, KeepsItsRowsEachTimeItWidens) {
  // 4,092 rows of one byte fill the first page, which keeps a word to spare.
  for (const std::size_t run : {1, 4091, 4092, 4093}) {
    std::vector<std::uint32_t> ids;
    for (const std::uint32_t largest : {254U, 255U, 65534U, 65535U, 0xfffffeU, 0xffffffU, none - 1}) {
      for (std::uint32_t row = 0; row < run; ++row) ids.push_back(row % 3 == 1 ? none : largest - row % 200);
    }
    expect_read_back_in_bulk<NarrowColumn<std::uint32_t>>(ids);
  }
  expect_read_back_in_bulk<NarrowColumn<std::uint32_t>>({0, none - 1, 7});
  expect_read_back_in_bulk<NarrowColumn<std::uint16_t>>({0, 65535, 3, 65534, 65535});
}

TEST(TimeColumn, CountsTheRowsThatHaveStarted) {
  constexpr Timestamp far = Timestamp{1} << 40;
  TimeColumn column;
  EXPECT_EQ(column.started_by(0), 0U);
  for (const Timestamp ts : {Timestamp{5}, Timestamp{7}, Timestamp{7}, far}) column.push_back(ts);
  EXPECT_EQ(column.started_by(4), 0U);
  EXPECT_EQ(column.started_by(6), 1U);
  EXPECT_EQ(column.started_by(7), 3U);
  EXPECT_EQ(column.started_by(far), 4U);
}

TEST(TimeColumn, KeepsTimesThatAreCloseOrFarApart) {
  constexpr Timestamp reach = Timestamp{1} << 32;
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  std::vector<Timestamp> times = {5};
  while (times.size() < 5000) {
    const auto step = static_cast<Timestamp>(random() % 1000);
    times.push_back(times.back() + (random() % 400 == 0 ? reach : step));
  }
  expect_read_back_in_bulk<TimeColumn>(times);
  expect_read_back<TimeColumn>({7, 7 + reach - 1, 7 + reach, 8});
  expect_read_back<TimeColumn>({no_time, 0, std::numeric_limits<Timestamp>::max()});
  expect_read_back<TimeColumn>({9, 8});
}

}  // namespace
}  // namespace zonetrace::trace
