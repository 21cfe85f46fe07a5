#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/cpu/activity/linux.hpp"
#include "runtime/cpu/platform.hpp"
#include "runtime/platform/posix/cpu_own_times.hpp"

namespace zonetrace::cpu::platform {
namespace {

std::chrono::nanoseconds clock_tick() {
  return std::chrono::nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
}

/// Keeps /proc/stat open: each read from its start makes the kernel write it anew.
class ProcStatReader final : public TimesReader {
 public:
  ProcStatReader(int file, CpuList present) : file_(file), present_(std::move(present)) {}
  ProcStatReader(const ProcStatReader&) = delete;
  ProcStatReader& operator=(const ProcStatReader&) = delete;
  ~ProcStatReader() override { close(file_); }

  std::chrono::nanoseconds tick() const override { return clock_tick(); }

  Result<void> read(SystemTimes& times) override {
    ssize_t size = 0;
    while (true) {
      size = pread(file_, buffer_.data(), buffer_.size(), 0);
      if (size < 0 && errno != EINTR) return Error{describe_failure("proc/stat", errno)};
      if (size >= 0 && static_cast<std::size_t>(size) < buffer_.size()) break;
      if (size >= 0) buffer_.resize(2 * buffer_.size());
    }
    const bool first = times.cpus.empty();
    if (first && !present_.empty()) times.cpus.resize(present_.back() + 1);
    const bool parsed = parse_proc_stat({buffer_.data(), static_cast<std::size_t>(size)}, times);
    if (first) {
      for (const int cpu : present_) times.cpus[cpu].present = true;
      // Room for the counters to grow, and for the lines of CPUs that are offline now.
      buffer_.resize(std::max(buffer_.size(), 2 * static_cast<std::size_t>(size) + 128 * times.cpus.size()));
    }
    if (!parsed) return Error{"/proc/stat has no line for any CPU"};
    return {};
  }

 private:
  int file_;
  CpuList present_;
  std::vector<char> buffer_ = std::vector<char>(4096);
};

/// Takes only the threads from /proc, which a sandbox may close, and an emulator may fill with zeros.
Result<ProcessTimes> read_own_process(Source& files) {
  TaskTimes own = own_times();
  Result<ProcessTimes> times = read_procfs(files, std::nullopt, clock_tick());
  if (!times)
    return ProcessTimes{.tick = clock_tick(), .process = own, .gaps = {{"threads", times.error().message}}};
  own.name = times->process.name;
  times->process = own;
  return times;
}

CpuList present_cpus() {
  CpuList ids;
  for (const Cpu& cpu : info().cpus) ids.push_back(cpu.id);
  return ids;
}

}  // namespace

Result<std::unique_ptr<TimesReader>> open_times() {
  const int file = open("/proc/stat", O_RDONLY | O_CLOEXEC);
  if (file >= 0) return {std::make_unique<ProcStatReader>(file, present_cpus())};
  const int error = errno;
  return Error{
      describe_failure("proc/stat", error) +
      (error == EACCES ? "; Android closes it to apps, which can still measure their own process" : "")};
}

SensorReader open_sensors() { return make_sysfs_sensors(live_source(), present_cpus()); }

ProcessReader open_process(std::optional<std::int64_t> pid) {
  return [files = std::shared_ptr(live_source()), pid] {
    return pid ? read_procfs(*files, pid, clock_tick()) : read_own_process(*files);
  };
}

}  // namespace zonetrace::cpu::platform
