#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/counters/perf/abi.hpp"

namespace zonetrace::counters::perf {

struct Event {
  /// `type_raw` for a code that goes to the PMU as it is.
  std::uint32_t type = type_raw;
  std::uint64_t config = 0;
  /// Arm's numbers for it, best first; 0 ends them.
  std::array<std::uint16_t, 2> arm{};
  /// Events that are divided by each other have the same, and are counted at the same moments.
  std::uint8_t team = 0;
  bool arm_only = false;
  /// It happens in the kernel, so it reads 0 where that is left out.
  bool needs_kernel = false;

  bool is_software() const { return type == type_software; }
  bool operator==(const Event&) const = default;
};

/// Takes "cpu.cycles", "arm.BR_PRED" or "pmu.0x1b".
std::optional<Event> find_event(std::string_view name);

struct ArmEvent {
  std::uint16_t number;
  std::string_view name;
  std::string_view meaning;
};

/// The common events of the Arm architecture.
std::span<const ArmEvent> arm_events();

}  // namespace zonetrace::counters::perf
