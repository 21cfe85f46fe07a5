#pragma once

#include <algorithm>
#include <cmath>
#include <thread>

#include "zonetrace/cpu.hpp"

namespace zonetrace::trace {

/// In a container this is far fewer than the machine has, and each core costs a trace's worth of memory.
inline std::size_t usable_cores() {
  const cpu::Limits limits = cpu::limits();
  std::size_t cores = limits.allowed ? limits.allowed->size() : std::thread::hardware_concurrency();
  if (limits.quota) cores = std::min(cores, static_cast<std::size_t>(std::ceil(*limits.quota)));
  return std::max<std::size_t>(cores, 1);
}

/// Files share nothing, so a load gets several threads only where cores would idle.
inline unsigned threads_for_each(std::size_t cores, std::size_t files) {
  constexpr std::size_t most_useful = 8;
  return static_cast<unsigned>(std::clamp<std::size_t>(cores / files, 1, most_useful));
}

}  // namespace zonetrace::trace
