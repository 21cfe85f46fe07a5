#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "zonetrace/tuner.hpp"

#define EXPECT_HAS(whole, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, whole)

namespace zonetrace::tuner_tests {

inline Choice three_sorts(const TunerOptions& settings = {}) {
  return {"sort", {"insertion", "radix", "merge"}, settings};
}

/// Gives how often each option was picked.
inline std::vector<int> teach(Tuner& tuner, const std::vector<double>& costs, int decisions = 100,
                              const Context& context = {}) {
  std::vector<int> picks(costs.size());
  for (int i = 0; i < decisions; ++i) {
    const Pick pick = tuner.pick(context);
    ++picks.at(pick.index);
    tuner.report(pick, costs[pick.index]);
  }
  return picks;
}

inline std::string notes_of(const Tuner& tuner) {
  std::string lines;
  for (const std::string& note : tuner.notes()) lines += note + "\n";
  return lines;
}

inline std::string problem_of(const Result<void>& result) { return result ? "none" : result.error().message; }

}  // namespace zonetrace::tuner_tests
