#pragma once

#include <chrono>
#include <cstdint>

namespace zonetrace {

/// Nanoseconds on std::chrono::steady_clock.
inline std::int64_t steady_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace zonetrace
