#include <gtest/gtest.h>

#include "cpu/machines.hpp"
#include "cpu/windows_buffers.hpp"
#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/activity/process_tracker.hpp"
#include "runtime/cpu/activity/usage_tracker.hpp"
#include "runtime/cpu/activity/windows.hpp"

namespace zonetrace::cpu::test {
namespace {

using namespace std::chrono_literals;

class ProcStatUsage : public testing::Test {
 protected:
  const UsageSample& at(std::chrono::nanoseconds now, std::string_view text) {
    EXPECT_TRUE(parse_proc_stat(text, times_));
    tracker_.update(now, times_);
    return tracker_.latest();
  }

 private:
  SystemTimes times_;
  UsageTracker tracker_{10ms};
};

TEST_F(ProcStatUsage, SplitsTheTimeAndCountsGuestsOnce) {
  EXPECT_FALSE(
      at(0s, "cpu  9 9 9 9\ncpu0 0 0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0 0 0\nintr 5 1\nctxt 100\n").total);
  const UsageSample& sample = at(2s,
                                 "cpu  1 1 1 1\ncpu0 30 10 10 20 15 2 3 10 25 5\ncpu1 0 0 0 100 0 0 0 0 0 "
                                 "0\nintr 25 1\nctxt 300\nprocs_running 3\n");
  const Usage usage = sample.cpus.at(0).usage.value();
  EXPECT_EQ(std::tuple(usage.busy, usage.user, usage.kernel, usage.idle), std::tuple(65, 40, 15, 20));
  EXPECT_EQ(std::tuple(usage.iowait, usage.irq, usage.steal), std::tuple(15, 5, 10));
  EXPECT_EQ(sample.total.value().busy, 32.5);
  EXPECT_EQ(sample.system.context_switches, 100);
  EXPECT_EQ(sample.system.interrupts, 10);
  EXPECT_EQ(sample.system.runnable_threads, 3);
  EXPECT_FALSE(sample.system.system_calls);
}

TEST_F(ProcStatUsage, HasNoReadingWithinATick) {
  at(0ms, "cpu0 10 0 0 10\n");
  EXPECT_FALSE(at(1ms, "cpu0 10 0 0 10\n").total);
  const UsageSample& straddling = at(2ms, "cpu0 10 0 0 11\n");
  EXPECT_FALSE(straddling.total || straddling.cpus[0].usage) << "it would read 0%";
  EXPECT_EQ(at(11ms, "cpu0 11 0 0 11\n").total.value().busy, 50) << "the early samples lost nothing";
  EXPECT_FALSE(at(30ms, "cpu0 11 0 0 11\n").total) << "counters that stand still";
}

TEST_F(ProcStatUsage, LeavesOutWhatAnOldKernelLacks) {
  at(0s, "cpu0 0 0 0 0\r\n");
  const Usage usage = at(1s, "cpu0 25 0 0 75\r\n").total.value();
  EXPECT_EQ(usage.busy, 25);
  EXPECT_FALSE(usage.iowait || usage.irq || usage.steal);
}

TEST_F(ProcStatUsage, ClampsIowaitThatRunsBackwards) {
  at(0s, "cpu0 0 0 0 0 50\n");
  const Usage usage = at(1s, "cpu0 50 0 0 50 40\n").total.value();
  EXPECT_EQ(usage.iowait, 0);
  EXPECT_EQ(usage.busy, 50);
}

TEST_F(ProcStatUsage, FollowsCpusOfflineAndBack) {
  at(0s, "cpu0 0 0 0 0\ncpu1 500 0 0 0\ncpu4 0 0 0 0\n");
  const UsageSample gone = at(1s, "cpu0 0 0 0 100\ncpu4 100 0 0 0\n");
  ASSERT_EQ(gone.cpus.size(), 3U);
  EXPECT_FALSE(gone.cpus[1].online || gone.cpus[1].usage);
  EXPECT_EQ(gone.cpus[2].cpu, 4);
  EXPECT_EQ(gone.cpus[2].usage.value().busy, 100);
  EXPECT_EQ(gone.total.value().busy, 50);
  EXPECT_FALSE(at(2s, "cpu1 500 0 0 9000\n").cpus[1].usage);
  EXPECT_EQ(at(3s, "cpu1 510 0 0 9090\n").cpus[1].usage.value().busy, 10);
}

TEST(ProcStat, PassesOverLinesThatMakeNoSense) {
  SystemTimes times;
  EXPECT_FALSE(parse_proc_stat("cpu  1 2 3 4\ncpu0 1 2\ncpu1 1 x 3 4\ncpu99999 1 2 3 4\ncpu", times));
  EXPECT_TRUE(times.cpus.empty());
}

UsageSample windows_usage(const std::vector<std::string>& before, const std::vector<std::string>& after,
                          std::chrono::nanoseconds elapsed = 1s) {
  UsageTracker tracker(longest_clock_tick);
  SystemTimes times;
  for (const auto* groups : {&before, &after}) {
    begin_windows_times(static_cast<int>(groups->size()), times);
    for (std::size_t i = 0; i < groups->size(); ++i)
      decode_processor_performance((*groups)[i], static_cast<int>(i), times);
    tracker.update(groups == &before ? 0s : elapsed, times);
  }
  return tracker.latest();
}

TEST(WindowsUsage, AnIdleMachineIsIdleNotHalfBusy) {
  const Usage usage =
      windows_usage({times_record(500, 700, 300)}, {times_record(10'000'500, 10'000'700, 300)}).total.value();
  EXPECT_EQ(std::tuple(usage.busy, usage.kernel, usage.idle), std::tuple(0, 0, 100));
}

TEST(WindowsUsage, TakesIdleOutOfKernelTimeInEveryGroup) {
  const UsageSample sample =
      windows_usage({times_record(0, 0, 0, 0, 0xffffff00), times_record(0, 0, 0)},
                    {times_record(500, 700, 300, 50, 0x100), times_record(1001, 1000, 0)});
  const Usage usage = sample.cpus.at(0).usage.value();
  EXPECT_EQ(std::tuple(usage.busy, usage.user, usage.kernel, usage.irq), std::tuple(50, 30, 20, 5));
  EXPECT_FALSE(usage.iowait || usage.steal);
  EXPECT_EQ(sample.cpus.at(1).usage.value().idle, 100) << "idle may run a little ahead of kernel";
  EXPECT_EQ(sample.total.value().busy, 25);
  EXPECT_EQ(sample.system.interrupts, 512) << "the count wraps";
}

TEST(WindowsUsage, HasNoReadingWithinATick) {
  EXPECT_FALSE(windows_usage({times_record(0, 0, 0)}, {times_record(156'250, 156'250, 0)}, 10ms).total);
}

TEST(WindowsUsage, ReadsTheSystemCounters) {
  UsageTracker tracker(longest_clock_tick);
  SystemTimes times;
  decode_system_performance(Record(312).u64(8, 1000).u32(60, 10).u32(296, 0xfffffffe).bytes, 4096, times);
  tracker.update(0s, times);
  decode_system_performance(Record(376).u64(8, 5000).u32(44, 2'000'000).u32(60, 30).u32(296, 8).bytes, 4096,
                            times);
  tracker.update(2s, times);
  const SystemCounters& counters = tracker.latest().system;
  EXPECT_EQ(std::tuple(counters.read_bytes, counters.page_faults, counters.context_switches),
            std::tuple(2000, 10, 5));
  EXPECT_EQ(counters.available_bytes, 8'192'000'000);
  EXPECT_FALSE(counters.system_calls) << "a counter that the system leaves at 0";
}

ProcessTimes process_times(std::chrono::milliseconds user, std::vector<TaskTimes> threads) {
  return {.tick = 10ms,
          .process = {.id = 10, .started = 1, .name = "game", .user = user},
          .threads = std::move(threads)};
}

TEST(ProcessUsage, FollowsThreadsThatComeAndGo) {
  ProcessTracker tracker(
      0s, process_times(1000ms, {{12, 1, "old", 900ms}, {10, 1, "main", 100ms}, {11, 1, "ends"}}));
  EXPECT_FALSE(tracker.update(5ms, process_times(1010ms, {}))->usage);
  const ProcessSample sample = *tracker.update(
      1s, process_times(2500ms,
                        {{10, 1, "main", 200ms, 100ms}, {12, 7, "reused", 300ms}, {13, 8, "new", 1010ms}}));
  EXPECT_EQ(sample.usage.value().busy, 150);
  std::string threads;
  for (const ThreadUsage& thread : sample.threads)
    threads += thread.name + " " + std::to_string(static_cast<int>(thread.usage.busy)) + " ";
  EXPECT_EQ(threads, "new 100 reused 30 main 20 ");

  ProcessTimes successor = process_times(0ms, {});
  successor.process.started = 9;
  EXPECT_FALSE(tracker.update(2s, successor)) << "another process has the pid now";
}

TEST(ProcessUsage, WaitsAReadingForAThreadThatWasMissed) {
  ProcessTracker tracker(0s, process_times(5000ms, {}));
  const ProcessTimes asleep = process_times(5000ms, {{10, 1, "main", 5000ms}});
  EXPECT_TRUE(tracker.update(1s, asleep)->threads.empty());
  EXPECT_EQ(tracker.update(2s, asleep)->threads.at(0).usage.busy, 0);
}

TEST(ProcessUsage, ReadsProcfsWhereProcStatIsClosed) {
  const auto stat = [](const std::string& head, const char* threads) {
    return head + " 1 1 1 0 -1 0 0 0 0 0 250 50 0 0 20 0 " + threads +
           " 0 777 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 6 0 0\n";
  };
  const FileMap files = {{"proc/self/stat", stat("10 (game) S", "2")},
                         {"proc/self/task/11/stat", stat("11 (a) R (b\n) R", "2")},
                         {"proc/self/task/12/stat", "12 (cut"},
                         {"proc/20/stat", stat("20 (done) Z", "1")}};
  MemorySource source(files);
  const auto read = [&](std::optional<std::int64_t> pid) { return read_procfs(source, pid, 10ms); };
  const ProcessTimes times = *read(std::nullopt);
  ASSERT_EQ(times.threads.size(), 1U);
  const TaskTimes& thread = times.threads[0];
  EXPECT_EQ(std::tuple(thread.id, thread.name, thread.started, thread.cpu),
            std::tuple(11, "a) R (b\n", 777U, 6));
  EXPECT_TRUE(thread.user == 2500ms && thread.kernel == 500ms);
  EXPECT_EQ(read(20).error().message, "process 20 has ended, or is hidden from this user");
  EXPECT_FALSE(read(21));
}

}  // namespace
}  // namespace zonetrace::cpu::test
