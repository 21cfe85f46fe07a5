#pragma once

#include <algorithm>
#include <cmath>
#include <thread>

#include "zonetrace/cpu.hpp"

namespace zonetrace::table {

/// As many as were asked for or, for 0, the cores that this process may use. In a container those are far
/// fewer than the machine has.
inline std::size_t thread_count(unsigned asked = 0) {
  constexpr std::size_t most_allowed = 256;
  if (asked != 0) return std::min<std::size_t>(asked, most_allowed);
  const cpu::Limits limits = cpu::limits();
  std::size_t cores = limits.allowed ? limits.allowed->size() : std::thread::hardware_concurrency();
  if (limits.quota) cores = std::min(cores, static_cast<std::size_t>(std::ceil(*limits.quota)));
  return std::clamp<std::size_t>(cores, 1, most_allowed);
}

}  // namespace zonetrace::table
