// An input is a dump, a copy of /proc/cpuinfo, or a machine's files after lines "== path". The file at
// "later/path" is what a sampler finds the second time.

#include <algorithm>
#include <cmath>
#include <sstream>

#include "fuzz/target.hpp"
#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/activity/process_tracker.hpp"
#include "runtime/cpu/activity/usage_tracker.hpp"
#include "runtime/cpu/activity/windows.hpp"
#include "runtime/cpu/core_facts_text.hpp"
#include "runtime/cpu/detect/detect.hpp"
#include "runtime/cpu/words.hpp"
#include "runtime/profiler/scheduler_text.hpp"

namespace zonetrace::fuzz {
namespace {

using namespace std::chrono_literals;

class ChangingSource final : public cpu::Source {
 public:
  ChangingSource(cpu::Source& files, const bool& is_later) : files_(files), is_later_(is_later) {}

  cpu::FileContent read(const std::string& path) override {
    const cpu::FileContent later = files_.read("later/" + path);
    return is_later_ && later ? later : files_.read(path);
  }
  std::vector<std::string> list(const std::string& folder) override { return files_.list(folder); }

 private:
  cpu::Source& files_;
  const bool& is_later_;
};

Result<std::unique_ptr<cpu::Source>> open_bytes(std::string bytes) {
  std::istringstream in(std::move(bytes));
  return cpu::open_stream(in, "the input");
}

std::string facts_text(const cpu::Detection& detection) {
  std::string text;
  for (const cpu::CoreFacts& facts : detection.facts) text += cpu::format_core_facts(facts);
  for (const cpu::Cache& cache : detection.info.caches) text += cpu::format_cpu_list(cache.cpus) + "\n";
  return text;
}

void check_detection(const cpu::Detection& detection) {
  const cpu::Info& info = detection.info;
  int before = -1;
  for (const cpu::Cpu& one : info.cpus) {
    require(one.id > before && one.id < cpu::cpu_limit, "CPUs ascend, below the limit");
    before = one.id;
    for (const std::optional<int>& group : {one.core, one.cluster, one.package})
      require(!group || (*group >= 0 && *group < std::ssize(info.cpus)), "groups of CPUs count from 0");
    require(!one.class_reason.empty(), "a class, or the lack of one, has a reason");
  }
  for (const cpu::Cache& cache : info.caches) {
    require(!cache.cpus.empty() && std::is_sorted(cache.cpus.begin(), cache.cpus.end()), "a cache has CPUs");
    for (const int id : cache.cpus) require(info.find(id) != nullptr, "a cache's CPUs exist");
  }
  for (const cpu::CoreFacts& facts : detection.facts) {
    const std::string line = cpu::format_core_facts(facts);
    const auto read = cpu::parse_core_facts(cpu::core_facts_fields(line).value());
    require_same(read ? cpu::format_core_facts(*read) : "", line, "a trace can carry a CPU's facts");
  }
}

void check_usage(const std::optional<cpu::Usage>& usage) {
  if (!usage) return;
  const double sum =
      usage->user + usage->kernel + usage->idle + usage->iowait.value_or(0) + usage->steal.value_or(0);
  require(std::abs(sum - 100) < 1e-6 && usage->busy >= 0 && usage->busy <= 100 + 1e-6,
          "shares add up to 100");
}

bool read_times(cpu::Source& source, cpu::SystemTimes& times) {
  const cpu::FileContent windows = source.read("windows/processor_performance");
  if (!windows) return cpu::parse_proc_stat(source.read("proc/stat").bytes, times);
  cpu::begin_windows_times(4, times);
  cpu::decode_processor_performance(windows.bytes, 0, times);
  cpu::decode_system_performance(source.read("windows/system_performance").bytes, 4096, times);
  return true;
}

void sample_twice(cpu::Source& files, const cpu::Info& info) {
  bool is_later = false;
  const auto source = [&] { return std::make_unique<ChangingSource>(files, is_later); };
  cpu::CpuList ids;
  for (const cpu::Cpu& one : info.cpus) ids.push_back(one.id);
  const auto sensors = cpu::make_sysfs_sensors(source(), ids);
  cpu::UsageTracker usage(10ms);
  cpu::SystemTimes times;
  std::optional<cpu::ProcessTracker> process;

  for (const std::chrono::seconds now : {1s, 2s}) {
    is_later = now == 2s;
    for (const cpu::Temperature& one : sensors().temperatures)
      require(std::isfinite(one.celsius), "a temperature is a number");

    if (read_times(*source(), times)) usage.update(now, times);
    check_usage(usage.latest().total);
    for (const cpu::CpuUsage& one : usage.latest().cpus) check_usage(one.usage);

    auto read = cpu::read_procfs(*source(), std::nullopt, 10ms);
    if (!read) continue;
    if (!process) {
      process.emplace(now, *std::move(read));
    } else if (const auto sample = process->update(now, *std::move(read))) {
      for (const cpu::ThreadUsage& thread : sample->threads)
        require(thread.usage.busy >= 0, "a thread's usage is not negative");
    }
  }
  const auto wait = zones::wait_in_schedstat(files.read("proc/thread-self/schedstat").bytes);
  const auto migrations = zones::migrations_in_sched(files.read("proc/thread-self/sched").bytes);
  require(wait.value_or(0) >= 0 && migrations.value_or(0) >= 0, "the scheduler's counts are not negative");
}

void read_machine(std::string_view input) {
  std::unique_ptr<cpu::Source> source;
  if (cpu::FileMap files = files_in(input); files.size() > 1) {
    source = std::make_unique<cpu::MemorySource>(std::move(files));
  } else if (auto opened = open_bytes(std::string(input))) {
    source = *std::move(opened);
  } else {
    return;
  }
  const auto detection = cpu::detect_saved(*source, "the input");
  if (detection) check_detection(*detection);
  require(cpu::limits_from(*source).quota.value_or(1) > 0, "a quota is above 0");
  sample_twice(*source, detection ? detection->info : cpu::Info());

  if (!detection || !is_turn_of("dump", 8, input)) return;
  const auto dump = open_bytes(cpu::make_dump(*source));
  require(dump.ok(), "a dump can be read");
  require_same(facts_text(cpu::detect_from(**dump)), facts_text(*detection), "a dump holds the same machine");
}

const Registration machine("cpu", {read_machine});

}  // namespace
}  // namespace zonetrace::fuzz
