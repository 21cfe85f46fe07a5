#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/profile/data.hpp"

namespace zonetrace::zones {

struct TimelineZone {
  std::string name;
  /// Nanoseconds on std::chrono::steady_clock.
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool is_open = false;
};

/// The zones of one thread, stack or track, in the order of their ends.
struct TimelineRow {
  std::string name;
  /// 0 unless it is a thread.
  std::int64_t thread_id = 0;
  std::deque<TimelineZone> zones;
  std::optional<profiles::CpuWait> cpu_wait;
};

using Timeline = std::vector<TimelineRow>;

/// In the Trace Event Format, which Perfetto, speedscope and chrome://tracing open.
std::string chrome_json(Timeline timeline, std::int64_t process_id,
                        std::optional<std::int64_t> cpu_time = {});

}  // namespace zonetrace::zones
