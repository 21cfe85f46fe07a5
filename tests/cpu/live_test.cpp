#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <thread>

#include "cpu/machines.hpp"
#include "runtime/cpu/placement.hpp"

// These run on the real system, so they assert only what holds however busy it is.
namespace zonetrace::cpu::test {
namespace {

TEST(ThisMachine, HasCpus) {
  ASSERT_FALSE(info().cpus.empty());
  EXPECT_NE(info().architecture, "");
  for (const Cpu& cpu : info().cpus) EXPECT_NE(cpu.class_reason, "");
}

#ifdef __x86_64__
TEST(ThisMachine, HasTheFeaturesThatTheCompilerFinds) {
  EXPECT_TRUE(info().has_feature("sse2"));
  EXPECT_EQ(info().has_feature("sse4.2"), __builtin_cpu_supports("sse4.2") != 0);
  EXPECT_EQ(info().has_feature("avx2"), __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(info().has_feature("fma"), __builtin_cpu_supports("fma") != 0);
  EXPECT_EQ(info().has_feature("avx512f"), __builtin_cpu_supports("avx512f") != 0);
  EXPECT_EQ(info().has_feature("avx512vnni"), __builtin_cpu_supports("avx512vnni") != 0);
  EXPECT_NE(info().chip, "");
}
#endif

TEST(ThisProcess, ShowsTheWorkOfItsThreads) {
  auto sampler = ProcessSampler::open();
  ASSERT_TRUE(sampler) << sampler.error().message;
  ProcessSample sample;
  const auto saw_work = [&] { return sample.usage && sample.usage->busy > 0; };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!saw_work() && std::chrono::steady_clock::now() < deadline) sample = *sampler->sample();
  ASSERT_TRUE(saw_work());
  EXPECT_GT(sample.pid, 0);
  EXPECT_TRUE(std::isfinite(sample.usage->busy));
#ifdef ZONETRACE_ON_POSIX
  EXPECT_NE(reason_for(sample.gaps, "threads"), "");
#else
  EXPECT_FALSE(sample.threads.empty()) << reason_for(sample.gaps, "threads");
#endif
  EXPECT_EQ(ProcessSampler::open(0).error().kind, ErrorKind::bad_argument);
  EXPECT_FALSE(ProcessSampler::open(2'000'000'000));
}

TEST(ThisMachine, HasASensorOrAReason) {
  const SensorSample sample = SensorSampler().sample();
  EXPECT_NE(sample.temperatures.empty(), reason_for(sample.gaps, "temperature").empty());
  EXPECT_EQ(sample.throttled.has_value(), reason_for(sample.gaps, "throttled").empty());
}

#ifdef ZONETRACE_ON_POSIX

TEST(ThisMachine, SaysWhatPosixCannotTell) {
  EXPECT_PRED2(contains, UsageSampler::open().error().message, "unavailable");
  EXPECT_PRED2(contains, pin_thread(CpuList{0}).error().message, "unavailable");
  EXPECT_FALSE(current_cpu() || current_class());
}

#else

class Pinning : public testing::Test {
 protected:
  ~Pinning() override { EXPECT_EQ(*pin_thread(allowed), allowed); }

  const CpuList allowed = *allowed_cpus();
};

TEST_F(Pinning, MovesTheThread) {
  for (const int cpu : allowed) {
    EXPECT_EQ(*pin_thread(CpuList{cpu}), CpuList{cpu});
    EXPECT_EQ(current_cpu(), cpu);
    EXPECT_EQ(current_class(), info().find(cpu)->core_class);
    detect();
    EXPECT_EQ(limits().allowed, CpuList{cpu}) << "detection puts the thread back";
  }
}

TEST_F(Pinning, ToAClassFallsBackOnlyWhereThereIsNone) {
  if (allowed.size() < 2) GTEST_SKIP() << "needs two CPUs";
  const Info two_tiers{.cpus = {{.id = allowed[0], .core_class = CoreClass::efficiency},
                                {.id = allowed[1], .core_class = CoreClass::performance}}};
  EXPECT_EQ(*pin_thread(two_tiers, CoreClass::prime), CpuList{allowed[1]});
  EXPECT_EQ(*pin_thread(two_tiers, CoreClass::efficiency), CpuList{allowed[0]});
  const Info uniform{.cpus = {{.id = allowed[0]}, {.id = allowed[1]}}};
  EXPECT_EQ(*pin_thread(uniform, CoreClass::performance), CpuList{allowed[0]});
}

TEST_F(Pinning, ToNoRealCpuFailsAndChangesNothing) {
  EXPECT_EQ(pin_thread(CpuList{}).error().kind, ErrorKind::bad_argument);
  EXPECT_EQ(pin_thread(CpuList{-1}).error().kind, ErrorKind::bad_argument);
  EXPECT_PRED2(contains, pin_thread(CpuList{8000}).error().message,
               "cannot pin the thread to CPU 8000: none is");
  EXPECT_EQ(*allowed_cpus(), allowed);
}

TEST(ThisMachine, GivesUsageThatAddsUp) {
  auto sampler = UsageSampler::open();
  ASSERT_TRUE(sampler) << sampler.error().message;
  EXPECT_FALSE(sampler->latest().total);
  while (!sampler->latest().total) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    ASSERT_TRUE(sampler->sample());
  }
  const Usage u = sampler->latest().total.value_or(Usage());
  EXPECT_NEAR(u.user + u.kernel + u.idle + u.iowait.value_or(0) + u.steal.value_or(0), 100, 1e-9);
  EXPECT_NEAR(u.busy, 100 - u.idle - u.iowait.value_or(0), 1e-9);
  EXPECT_EQ(sampler->latest().cpus.size(), info().cpus.size());
}

#endif

}  // namespace
}  // namespace zonetrace::cpu::test
