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
class OwnProcessReader final : public ProcessReader {
 public:
  std::chrono::nanoseconds tick() const override { return procfs_->tick(); }

  Result<ProcessTimes> read() override {
    TaskTimes own = own_times();
    Result<ProcessTimes> times = procfs_->read();
    if (!times) return ProcessTimes{.process = own, .gaps = {{"threads", times.error().message}}};
    own.name = times->process.name;
    times->process = own;
    return times;
  }

 private:
  std::unique_ptr<ProcessReader> procfs_ = make_procfs_reader(live_source(), std::nullopt, clock_tick());
};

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

std::unique_ptr<SensorReader> open_sensors() { return make_sysfs_sensors(live_source(), present_cpus()); }

Result<std::unique_ptr<ProcessReader>> open_process(std::optional<std::int64_t> pid) {
  if (!pid) return {std::make_unique<OwnProcessReader>()};
  return make_procfs_reader(live_source(), pid, clock_tick());
}

}  // namespace zonetrace::cpu::platform
