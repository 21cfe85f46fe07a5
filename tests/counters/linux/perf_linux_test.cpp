// perf's software events, on the real kernel.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "counters/fakes/kernel.hpp"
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
