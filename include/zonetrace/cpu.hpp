#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/result.hpp"

/// What the CPU is, and what it is doing. An empty optional or string is a fact that the device
/// does not give; the `gaps` beside it say why.
namespace zonetrace::cpu {

/// CPU numbers, ascending. On Windows they run on across processor groups.
using CpuList = std::vector<int>;

/// Reads "0-3,8" or "0 1 2 3".
std::optional<CpuList> parse_cpu_list(std::string_view text);

enum class CoreClass { efficiency, performance, prime };

std::string_view to_string(CoreClass core_class);

/// One logical CPU.
struct Cpu {
  int id = 0;
  bool online = true;
  /// Each of these three counts from 0 across the whole machine. SMT siblings share a core.
  std::optional<int> core;
  std::optional<int> package;
  std::optional<int> cluster;
  /// Empty where all cores are alike, or too little is known; `class_reason` says which.
  std::optional<CoreClass> core_class;
  std::string class_reason;
  std::string vendor;
  /// Such as "Cortex-A75" or "Zen 4". A design that is not in the tables is given by its numbers.
  std::string microarchitecture;
  /// The vendor's own name for the core, where that differs: "Kryo 3xx Gold".
  std::string alias;
  std::optional<std::uint32_t> midr;
  std::optional<std::int64_t> min_khz;
  std::optional<std::int64_t> base_khz;
  std::optional<std::int64_t> max_khz;
  /// The kernel's estimate of speed; 1024 for the fastest.
  std::optional<int> capacity;
  /// A delay-loop constant, and no measure of speed.
  std::optional<double> bogomips;
};

enum class CacheType { data, instruction, unified };

std::string_view to_string(CacheType type);

/// One physical cache: a shared one is listed once.
struct Cache {
  int level = 0;
  CacheType type = CacheType::unified;
  std::optional<std::int64_t> bytes;
  std::optional<int> line_bytes;
  std::optional<int> ways;
  CpuList cpus;
};

/// An instruction-set feature that every core has and the OS has enabled, under its Linux name.
struct Feature {
  std::string name;
  std::string_view meaning;
};

/// A fact that could not be had, and why.
struct Gap {
  std::string fact;
  std::string reason;
};

struct Info {
  /// "arm", "arm64", "x86", "x86_64" or empty.
  std::string architecture;
  std::string chip;
  /// The phone's or board's name.
  std::string device;
  /// Every present CPU, online or not, by ascending id.
  std::vector<Cpu> cpus;
  /// What the classes rest on, such as "core design and maximum clock".
  std::string class_evidence;
  std::vector<Cache> caches;
  std::vector<Feature> features;
  std::vector<Gap> gaps;

  /// Null if there is no such CPU.
  const Cpu* find(int id) const;
  /// Empty if the chip has no such class.
  CpuList cpus_of(CoreClass core_class) const;
  /// Takes any letter case, and the common other names: "neon", "dotprod", "sse3", "sse4.2".
  bool has_feature(std::string_view name) const;
};

/// Reads this machine afresh.
Info detect();
/// Reads another machine's files: a folder, a dump, or a lone copy of /proc/cpuinfo.
Result<Info> detect(const std::filesystem::path& root);
/// This machine, as detected on first use.
const Info& info();

/// How much of the machine the caller may use. That changes, as when Android puts an app in the
/// background, so it is no part of Info.
struct Limits {
  /// What the calling thread's affinity and its cpuset allow.
  std::optional<CpuList> allowed;
  /// The cgroup's limit, in CPUs' worth of time; empty if there is none.
  std::optional<double> quota;
  std::vector<Gap> gaps;
};

Limits limits();

/// Saves what detect() and limits() read as a tar archive, without serial numbers.
Result<void> write_dump(const std::filesystem::path& file);

/// This machine's CPUs of a class.
CpuList cpus_of(CoreClass core_class);
/// Keeps the calling thread on a class, and gives the CPUs that it may now run on. Where there is
/// no prime class, performance stands in; where there are no classes, nothing changes.
Result<CpuList> pin_thread(CoreClass core_class);
/// Keeps the calling thread on those of `cpus` that the system permits, and gives them.
Result<CpuList> pin_thread(std::span<const int> cpus);
inline Result<CpuList> pin_thread(std::initializer_list<int> cpus) {
  return pin_thread(std::span(cpus.begin(), cpus.size()));
}
/// Where the calling thread may run now. Give it to pin_thread() later to undo a pin.
Result<CpuList> allowed_cpus();
std::optional<int> current_cpu();
std::optional<CoreClass> current_class();

/// Percentages of the time between two samples. user + kernel + idle + iowait + steal is 100.
struct Usage {
  /// All but idle and iowait.
  double busy = 0;
  double user = 0;
  double kernel = 0;
  double idle = 0;
  std::optional<double> iowait;
  /// The part of `kernel` that went to interrupts, soft ones and DPCs included.
  std::optional<double> irq;
  std::optional<double> steal;
};

struct CpuUsage {
  int cpu = 0;
  bool online = false;
  std::optional<Usage> usage;
};

/// Counters of the whole system. The first six are per second.
struct SystemCounters {
  std::optional<double> context_switches;
  std::optional<double> interrupts;
  std::optional<double> system_calls;
  std::optional<double> page_faults;
  std::optional<double> read_bytes;
  std::optional<double> written_bytes;
  std::optional<std::int64_t> runnable_threads;
  std::optional<std::int64_t> available_bytes;
  std::optional<std::int64_t> committed_bytes;
};

/// Empty members mean "no reading yet": the OS's counters have not ticked since the last reading.
struct UsageSample {
  std::optional<Usage> total;
  std::vector<CpuUsage> cpus;
  SystemCounters system;
};

/// Usage of every core. Like the other samplers, it belongs to one thread at a time.
class UsageSampler {
 public:
  /// Takes the first sample. Fails in an Android app, where ProcessSampler still works.
  static Result<UsageSampler> open();
  UsageSampler(UsageSampler&&) noexcept;
  UsageSampler& operator=(UsageSampler&&) noexcept;
  ~UsageSampler();

  /// Measures the time since the last reading, without allocating.
  Result<void> sample();
  const UsageSample& latest() const;

 private:
  struct State;
  explicit UsageSampler(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

struct CpuClock {
  int cpu = 0;
  std::optional<std::int64_t> khz;
  /// Set while heat, a power saver or an administrator holds the clock below its maximum.
  std::optional<std::int64_t> capped_khz;
};

struct Temperature {
  std::string sensor;
  double celsius = 0;
};

struct SensorSample {
  std::vector<CpuClock> clocks;
  /// The CPU's own sensors, hottest first.
  std::vector<Temperature> temperatures;
  /// Whether heat is slowing the CPU now, or did so since the last sample.
  std::optional<bool> throttled;
  std::vector<Gap> gaps;
};

/// Clocks, temperatures and throttling.
class SensorSampler {
 public:
  SensorSampler();
  SensorSampler(SensorSampler&&) noexcept;
  SensorSampler& operator=(SensorSampler&&) noexcept;
  ~SensorSampler();

  SensorSample sample();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Percentages of one CPU, so a process can pass 100.
struct TaskUsage {
  double busy = 0;
  double user = 0;
  double kernel = 0;
};

struct ThreadUsage {
  std::int64_t tid = 0;
  std::string name;
  TaskUsage usage;
  /// Where it last ran.
  std::optional<int> cpu;
};

struct ProcessSample {
  std::int64_t pid = 0;
  std::string name;
  /// Empty, like `threads`, while there is no reading yet.
  std::optional<TaskUsage> usage;
  /// Busiest first.
  std::vector<ThreadUsage> threads;
  std::vector<Gap> gaps;
};

/// Usage of one process and its threads.
class ProcessSampler {
 public:
  /// Takes the first sample, of this process unless told another.
  static Result<ProcessSampler> open(std::optional<std::int64_t> pid = std::nullopt);
  ProcessSampler(ProcessSampler&&) noexcept;
  ProcessSampler& operator=(ProcessSampler&&) noexcept;
  ~ProcessSampler();

  /// Fails once the process has ended.
  Result<ProcessSample> sample();

 private:
  struct State;
  explicit ProcessSampler(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace zonetrace::cpu
