#include <unistd.h>

#include "runtime/cpu/platform.hpp"
#include "runtime/platform/posix/cpu_own_times.hpp"

namespace zonetrace::cpu::platform {

constexpr const char* not_in_posix = "unavailable on this system";

Result<std::unique_ptr<TimesReader>> open_times() {
  return Error{std::string("usage per CPU is ") + not_in_posix};
}

SensorReader open_sensors() {
  const std::vector<Gap> gaps{
      {"khz", not_in_posix}, {"temperature", not_in_posix}, {"throttled", not_in_posix}};
  return [gaps] { return SensorSample{.gaps = gaps}; };
}

ProcessReader open_process(std::optional<std::int64_t> pid) {
  if (pid && *pid != getpid())
    return [] { return Error{std::string("the usage of another process is ") + not_in_posix}; };
  return [] {
    return ProcessTimes{std::chrono::milliseconds(10), own_times(), {}, {{"threads", not_in_posix}}};
  };
}

}  // namespace zonetrace::cpu::platform
