#include <gtest/gtest.h>

#include "allocations.hpp"
#include "zonetrace/c/cpu.h"
#include "zonetrace/cpu.hpp"

TEST(UsageSampler, AllocatesNothingAfterTheFirstSample) {
  const long at_start = allocations;
  auto sampler = zonetrace::cpu::UsageSampler::open();
  zt_usage_sampler* from_c = zt_usage_open(nullptr);
  ASSERT_TRUE(sampler && from_c != nullptr);
  const long after_first = allocations;
  ASSERT_GT(after_first, at_start) << "the count does not work";

  bool sampled = true;
  for (int readings = 0; sampled && readings < 5; readings += sampler->latest().total ? 1 : 0) {
    sampled = sampler->sample() && zt_usage_sample(from_c, nullptr) == 0;
  }
  EXPECT_EQ(allocations, after_first);
  EXPECT_TRUE(sampled);
  zt_usage_free(from_c);
}
