// What a sample of a perf group costs, against the bare read of a group of the same events.
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "timing.hpp"
#include "zonetrace/counters.hpp"
#include "zonetrace/profiler.hpp"

namespace {

struct Group {
  std::vector<std::string> names;
  std::uint32_t type;
  std::vector<std::uint64_t> configs;
};

/// The descriptors, with the leader's first. Empty if one did not open.
std::vector<int> open_bare(const Group& group) {
  std::vector<int> files;
  for (const std::uint64_t config : group.configs) {
    perf_event_attr attributes{.type = group.type, .size = sizeof attributes, .config = config};
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    const long file = syscall(SYS_perf_event_open, &attributes, 0, -1, files.empty() ? -1 : files[0], 0);
    if (file < 0) {
      for (const int opened : files) close(opened);
      return {};
    }
    files.push_back(static_cast<int>(file));
  }
  return files;
}

void measure(const Group& group) {
  std::string title;
  for (const std::string& name : group.names) title.append(title.empty() ? "" : ",").append(name);
  const std::vector<int> files = open_bare(group);
  if (files.empty()) {
    std::printf("%-50s not on this machine\n", title.c_str());
    return;
  }
  auto set = *zonetrace::counters::CounterSet::open(group.names, {.user_only = true});
  zonetrace::Profiler profiler({.counters = group.names});
  const auto enter_zone = [&] {
    const zonetrace::Zone zone(profiler, "zone", zonetrace::ZoneDetail::counters);
  };
  constexpr int times = 500;
  std::vector<double> bare, samples, zones;
  for (int round = 0; round < 401; ++round) {
    std::uint64_t values[16];
    bare.push_back(nanoseconds_each([&] { return read(files[0], values, sizeof values); }, times));
    samples.push_back(nanoseconds_each([&] { return set.sample(); }, times) / bare.back());
    zones.push_back(nanoseconds_each(enter_zone, times) / bare.back());
  }
  std::printf("%-50s read %4.0f ns, sample %.2f of it, zone %.2f\n", title.c_str(), median(bare),
              median(samples), median(zones));
  for (const int file : files) close(file);
}

}  // namespace

int main() {
  measure({{"cpu.time"}, PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_TASK_CLOCK}});
  measure({{"cpu.time", "cpu.minor_faults", "cpu.major_faults"},
           PERF_TYPE_SOFTWARE,
           {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ}});
  measure({{"cpu.page_faults", "cpu.minor_faults", "cpu.major_faults"},
           PERF_TYPE_SOFTWARE,
           {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN, PERF_COUNT_SW_PAGE_FAULTS_MAJ}});
  measure({{"cpu.cycles", "cpu.instructions", "cpu.cache_misses"},
           PERF_TYPE_HARDWARE,
           {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_MISSES}});
}
