#include "trace/import/common/relay.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>
#include <vector>

namespace zonetrace::trace {
namespace {

TEST(Relay, HandsOverEveryPieceInOrder) {
  for (const std::size_t workers : {1, 2}) {
    for (const std::size_t slots : {2, 3, 12}) {
      for (const int count : {0, 1, 5, 2000}) {
        std::vector<int> ring(slots);
        std::vector<int> drained;
        int next = 0;
        run_relay(
            workers, slots, [&](std::size_t slot) { return (ring[slot] = next++) < count; },
            [&](std::size_t slot) { drained.push_back(ring[slot]); });
        std::vector<int> expected(count);
        std::iota(expected.begin(), expected.end(), 0);
        EXPECT_EQ(drained, expected) << workers << " workers, " << slots << " slots";
      }
    }
  }
}

TEST(Relay, AFailureOfEitherStageStopsBoth) {
  const auto endless = [](std::size_t) { return true; };
  const auto failing = [left = 100](std::size_t) mutable {
    if (--left == 0) throw std::length_error("full");
    return true;
  };
  EXPECT_THROW(run_relay(2, 4, failing, endless), std::length_error);
  EXPECT_THROW(run_relay(2, 4, endless, failing), std::length_error);
}

}  // namespace
}  // namespace zonetrace::trace
