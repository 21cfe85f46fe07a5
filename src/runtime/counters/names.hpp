#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "zonetrace/counters.hpp"
#include "zonetrace/cpu.hpp"

namespace zonetrace::counters {

/// A name that means the same on every device that has it.
struct Portable {
  std::string_view name;
  Unit unit;
  std::string_view meaning;
};

std::span<const Portable> portable_counters();
const Portable* find_portable(std::string_view name);

struct CounterName {
  /// Portable names in lower case, and vendors' as "mali.GPU_ACTIVE".
  std::string counter;
  std::optional<cpu::CoreClass> core_class;

  std::string text() const;
};

/// The names in "cpu.cycles, cpu.ipc". Blanks and line ends part them too.
std::vector<std::string> split_names(std::string_view list);

/// Takes any letter case, and the names that `perf stat` has for the portable counters.
Result<CounterName> canonical_name(std::string_view typed);

}  // namespace zonetrace::counters
