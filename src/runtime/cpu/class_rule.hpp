#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/cpu.hpp"

namespace zonetrace::cpu {

/// What the class rule is told of one CPU, whether by sysfs, by Windows or by a trace.
struct CoreFacts {
  int cpu = 0;
  /// Clocks say nothing of an x86 core's kind: favoured cores merely boost higher.
  bool x86 = false;
  /// The kind of core where the machine states it: x86's core type, or Windows' EfficiencyClass.
  /// Higher is faster.
  std::optional<int> rank;
  std::optional<std::uint32_t> midr;
  std::optional<int> capacity;
  /// The hardware's limit. The highest clock seen will not do: a big core that idled would look little.
  std::optional<std::int64_t> max_khz;
  /// Not evidence; it travels with the rest.
  std::optional<int> cluster;

  bool operator==(const CoreFacts&) const = default;
};

struct Verdict {
  std::optional<CoreClass> core_class;
  std::string reason;
};

struct Classification {
  /// One for each of the cores given.
  std::vector<Verdict> verdicts;
  /// Such as "core design and maximum clock"; empty if there was none.
  std::string evidence;
};

/// The one rule that sorts cores into classes. `rank_source` names where the ranks came from.
Classification classify(std::span<const CoreFacts> cores, std::string_view rank_source = "core type");

}  // namespace zonetrace::cpu
