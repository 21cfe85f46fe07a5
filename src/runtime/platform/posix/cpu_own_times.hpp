#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include "runtime/cpu/activity/readers.hpp"

namespace zonetrace::cpu::platform {

/// This process's times, which need no file. The call cannot fail with these arguments.
inline TaskTimes own_times() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto duration = [](timeval time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  };
  return {.id = getpid(), .user = duration(usage.ru_utime), .kernel = duration(usage.ru_stime)};
}

}  // namespace zonetrace::cpu::platform
