// perf's software events, on the real kernel.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "counters/fakes/kernel.hpp"
#include "runtime/counters/live.hpp"
#include "zonetrace/profiler.hpp"

namespace zonetrace::counters::test {
namespace {

/// A sanitizer would add the faults of its own records.
__attribute__((no_sanitize("address", "thread"))) void fault_in(std::size_t pages) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* memory = mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (std::size_t i = 0; i < pages; ++i) static_cast<volatile char*>(memory)[i * page] = 1;
  munmap(memory, pages * page);
}

struct RealPerf : testing::Test {
  void SetUp() override {
    const Provider perf = list().providers.at(0);
    if (!perf.reason.empty()) GTEST_SKIP() << perf.reason;
  }
};

TEST_F(RealPerf, CountsPlantedFaultsInASetAndInAZone) {
  Profiler p({.counters = {"cpu.page_faults"}});
  CounterSet set = *CounterSet::open({"cpu.page_faults"});
  {
    const Zone zone(p, "load", ZoneDetail::counters);
    set.sample();
    fault_in(2000);
    EXPECT_NEAR(set.sample()[0].value.value(), 2000, 100);
  }
  EXPECT_NEAR(static_cast<double>(p.paths()[0].counters.at(0).value.value()), 2000, 100);
}

TEST_F(RealPerf, SplitsByClassWithoutScaling) {
  const cpu::CpuList allowed = *cpu::allowed_cpus();
  if (allowed.size() < 2) GTEST_SKIP() << "it needs two CPUs";
  static cpu::Info info;
  info.cpus = {{.id = allowed[0], .core_class = cpu::CoreClass::efficiency},
               {.id = allowed[1], .core_class = cpu::CoreClass::prime}};
  std::thread([&] {
    ASSERT_TRUE(cpu::pin_thread({allowed.data(), 2}));
    const std::string names[] = {"cpu.page_faults", "cpu.page_faults@efficiency", "cpu.page_faults@prime"};
    CounterSet set = *LiveSources([]() -> const cpu::Info& { return info; }).open(names, {});
    for (const std::size_t place : {0, 1, 1}) {
      ASSERT_TRUE(cpu::pin_thread({&allowed[place], 1}));
      fault_in(4000);
    }
    const auto got = set.sample();
    EXPECT_NEAR(got[0].value.value(), 12000, 400) << shown(got);
    EXPECT_NEAR(got[1].value.value(), 4000, 400);
    EXPECT_NEAR(got[2].value.value(), 8000, 400);
  }).join();
}

TEST_F(RealPerf, TheChildOfAForkCountsItselfAndNotItsParent) {
  Profiler p({.counters = {"cpu.page_faults"}});
  p.enter("parent", ZoneDetail::counters);
  p.leave();
  if (fork() == 0) {
    p.enter("child", ZoneDetail::counters);
    fault_in(500);
    p.leave();
    _exit(p.paths()[1].counters.at(0).value >= 500U ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
}

TEST_F(RealPerf, LeavesNoDescriptorOpen) {
  const auto open_files = [] { return cpu::list_folder("/proc/self/fd").size(); };
  const std::size_t before = open_files();
  Profiler p({.counters = {"cpu.time"}});
  std::thread([&] { p.enter("never left", ZoneDetail::counters); }).join();
  EXPECT_EQ(p.paths()[0].counters.size(), 1U);
  EXPECT_TRUE(CounterSet::open({"cpu.time", "cpu.ipc", "gpu.busy"}, {Scope::process}));
  EXPECT_EQ(open_files(), before);
}

}  // namespace
}  // namespace zonetrace::counters::test
