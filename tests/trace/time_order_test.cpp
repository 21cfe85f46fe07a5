#include "trace/import/builder/time_order.hpp"

#include <gtest/gtest.h>

#include <random>

namespace zonetrace::trace {
namespace {

/// A time, and a place in the file.
using Timed = std::pair<Timestamp, std::uint32_t>;

TEST(TimeOrder, TiesKeepTheirOrderInAnyDisorder) {
  std::mt19937 random(1);
  for (const unsigned skew : {1, 3, 50, 5000}) {
    std::vector<Timed> events;
    for (std::uint32_t place = 0; place < 2000; ++place)
      events.emplace_back(place / 4 + random() % skew, place);
    std::vector<Timed> expected = events;
    std::sort(expected.begin(), expected.end());
    sort_by_time(events, &Timed::first);
    EXPECT_EQ(events, expected) << "a skew of " << skew;
  }
}

TEST(TimeOrder, RunsMergeByTimeAndThenByTheirOrder) {
  std::mt19937 random(1);
  for (const std::uint32_t count : {0, 1, 2, 3, 9, 70}) {
    RunMerger merger;
    std::vector<std::vector<Timestamp>> reversed_runs(count);
    std::vector<Timed> expected;
    for (std::uint32_t order = count; order-- > 0;) {
      std::vector<Timestamp>& run = reversed_runs[order];
      run.resize(1 + random() % 20);
      for (Timestamp& ts : run) expected.emplace_back(ts = static_cast<Timestamp>(random() % 30), order);
      std::sort(run.rbegin(), run.rend());
      merger.add(run.back(), order);
    }
    std::sort(expected.begin(), expected.end());

    std::vector<Timed> merged;
    for (RunMerger::Key first = merger.first(); first != RunMerger::no_run;) {
      merged.emplace_back(RunMerger::time_of(first), RunMerger::order_of(first));
      std::vector<Timestamp>& run = reversed_runs[RunMerger::order_of(first)];
      run.pop_back();
      first = run.empty() ? merger.end(first) : merger.advance(first, run.back());
    }
    EXPECT_EQ(merged, expected) << count << " runs";
  }
}

}  // namespace
}  // namespace zonetrace::trace
