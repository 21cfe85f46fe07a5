#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/counters/perf/events.hpp"
#include "runtime/counters/source.hpp"

namespace zonetrace::counters::perf {

/// The counting hardware of one kind of core.
struct Pmu {
  /// Empty for the one that stands in where sysfs shows none.
  std::string name;
  std::uint32_t type = type_raw;
  /// Empty if it serves all.
  cpu::CpuList cpus;
  bool has_arm_numbers = false;
  /// Flags without which its driver refuses every event.
  std::uint64_t needed_flags = 0;
  /// The common events that an Arm PMU has. Empty if the kernel does not say.
  std::vector<std::uint64_t> arm_events;

  bool lists(std::uint64_t arm_event) const;
};

/// At least one.
std::vector<Pmu> find_pmus(const Machine& machine);

/// The type and config that count `event` on `pmu`, if it has the event.
std::optional<Attributes> encode(const Event& event, const Pmu& pmu);

/// Where one copy of an event counts. The sites of an event do not overlap, and cover every CPU.
struct Site {
  /// Null for software events.
  const Pmu* pmu = nullptr;
  /// -1 for all of the PMU's.
  int cpu = -1;
  std::optional<cpu::CoreClass> core_class;
};

/// One site for `pmu`. With `classes`, one for each CPU if it serves several classes, as the one PMU
/// of Qualcomm's chips does.
void add_sites(const Pmu* pmu, const cpu::Info* classes, std::vector<Site>& sites);

}  // namespace zonetrace::counters::perf
