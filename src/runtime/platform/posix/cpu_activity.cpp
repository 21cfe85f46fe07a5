#include <unistd.h>

#include "runtime/cpu/platform.hpp"
#include "runtime/platform/posix/cpu_own_times.hpp"

namespace zonetrace::cpu::platform {
namespace {

constexpr const char* not_in_posix = "unavailable on this system";

class NoSensors final : public SensorReader {
 public:
  SensorSample read() override {
    return {.gaps = {{"khz", not_in_posix}, {"temperature", not_in_posix}, {"throttled", not_in_posix}}};
  }
};

class RusageReader final : public ProcessReader {
 public:
  std::chrono::nanoseconds tick() const override { return std::chrono::milliseconds(10); }

  Result<ProcessTimes> read() override {
    return ProcessTimes{.process = own_times(), .gaps = {{"threads", not_in_posix}}};
  }
};

}  // namespace

Result<std::unique_ptr<TimesReader>> open_times() {
  return Error{std::string("usage per CPU is ") + not_in_posix};
}

std::unique_ptr<SensorReader> open_sensors() { return std::make_unique<NoSensors>(); }

Result<std::unique_ptr<ProcessReader>> open_process(std::optional<std::int64_t> pid) {
  if (pid && *pid != getpid()) return Error{std::string("the usage of another process is ") + not_in_posix};
  return {std::make_unique<RusageReader>()};
}

}  // namespace zonetrace::cpu::platform
