#pragma once

#include <cstdint>
#include <optional>

#include "runtime/profile/data.hpp"
#include "runtime/profiler/clock.hpp"
#include "runtime/profiler/system.hpp"

namespace zonetrace::zones {

/// Measures how long one thread waits for a CPU, by which `diff` tells a busy machine from a slow program.
/// Any thread may read it, and the measured one pays nothing in between.
class CpuWaitMeter {
 public:
  /// With 0, which is no thread, it measures nothing.
  void start(std::int64_t thread_id) {
    thread_id_ = thread_id;
    waited_before_ = thread_id != 0 ? os::time_waiting_for_cpu(thread_id) : std::nullopt;
    started_at_ = steady_now();
  }

  std::optional<profiles::CpuWait> read() const {
    if (!waited_before_) return std::nullopt;
    const std::optional<std::int64_t> waited = os::time_waiting_for_cpu(thread_id_);
    if (!waited || *waited < *waited_before_) return std::nullopt;
    return profiles::CpuWait{steady_now() - started_at_, *waited - *waited_before_};
  }

 private:
  std::int64_t thread_id_ = 0;
  std::int64_t started_at_ = 0;
  std::optional<std::int64_t> waited_before_;
};

}  // namespace zonetrace::zones
