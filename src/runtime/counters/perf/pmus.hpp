#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/counters/perf/events.hpp"
#include "runtime/counters/source.hpp"
#include "runtime/cpu/words.hpp"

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

  bool lists(std::uint64_t arm_event) const {
    return std::find(arm_events.begin(), arm_events.end(), arm_event) != arm_events.end();
  }
};

/// Each file holds "event=0x0011".
inline std::vector<std::uint64_t> listed_events(cpu::Source& files, const std::string& folder) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& name : files.list(folder)) {
    std::string_view text = cpu::trim(files.read(folder + name).bytes);
    if (cpu::take_until(text, '=') != "event") continue;
    if (const auto number = cpu::parse_unsigned(text)) numbers.push_back(*number);
  }
  return numbers;
}

/// At least one.
inline std::vector<Pmu> find_pmus(const Machine& machine) {
  const std::string devices = "sys/bus/event_source/devices/";
  std::vector<Pmu> pmus;
  for (const std::string& name : machine.files.list(devices)) {
    const std::string folder = devices + name + "/";
    const cpu::FileContent cpus = machine.files.read(folder + "cpus");
    // Arm's had no such file before Linux 4.9.
    if (!cpus && name != "cpu" && !name.starts_with("armv")) continue;
    Pmu pmu{.name = name, .cpus = cpu::parse_cpu_list(cpu::trim(cpus.bytes)).value_or(cpu::CpuList())};
    // An empty list is a PMU whose cores are all offline or disabled.
    if (cpus && pmu.cpus.empty()) continue;
    const auto type = cpu::parse_integer(cpu::trim(machine.files.read(folder + "type").bytes), 0, INT32_MAX);
    if (!type) continue;
    pmu.type = static_cast<std::uint32_t>(*type);
    // Apple's cores have numbers of their own, which only the kernel's generic events know.
    const bool is_apples = name.starts_with("apple");
    pmu.has_arm_numbers = machine.is_arm && !is_apples;
    // Their driver may refuse any other event (drivers/perf/apple_m1_cpu_pmu.c, m1_pmu_set_event_filter).
    if (is_apples) pmu.needed_flags = flag_exclude_guest;
    if (pmu.has_arm_numbers) pmu.arm_events = listed_events(machine.files, folder + "events/");
    pmus.push_back(std::move(pmu));
  }
  if (pmus.empty()) pmus.push_back({.has_arm_numbers = machine.is_arm});
  return pmus;
}

/// The type and config that count `event` on `pmu`, if it has the event.
inline std::optional<Attributes> encode(const Event& event, const Pmu& pmu) {
  const bool is_arm = pmu.has_arm_numbers;
  if (event.arm_only && !is_arm) return std::nullopt;
  if (is_arm && event.arm[0] != 0 && !pmu.arm_events.empty()) {
    // An event that the PMU lacks would open, and stay at 0.
    for (const std::uint16_t number : event.arm) {
      if (number != 0 && pmu.lists(number)) return Attributes{.type = pmu.type, .config = number};
    }
    return std::nullopt;
  }
  if (event.type == type_raw) return Attributes{.type = pmu.type, .config = event.config};
  // With no list, only the last choice, which the oldest cores have, is safe.
  if (is_arm && !pmu.name.empty())
    return Attributes{.type = pmu.type, .config = event.arm[event.arm[1] != 0 ? 1 : 0]};
  // A plain generic event would bind to one PMU of a hybrid chip.
  const std::uint64_t chosen_pmu = pmu.cpus.empty() ? 0 : pmu.type;
  return Attributes{.type = event.type, .config = chosen_pmu << 32 | event.config};
}

}  // namespace zonetrace::counters::perf
