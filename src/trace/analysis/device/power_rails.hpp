#pragma once

#include "trace/analysis/device/readings.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

struct RailUse {
  std::string_view name;
  StringId subsystem = none;
  std::size_t readings = 0;
  /// In microwatt-seconds. Empty if its readings cover none of the range.
  std::optional<Increase> energy;
};

/// In the selector's range of time, most energy first.
std::vector<RailUse> rail_use(const Selector& selector);

inline double mean_milliwatts(const Increase& energy) {
  return static_cast<double>(energy.amount) * 1e6 / static_cast<double>(energy.dur);
}

TableSchema power_rail_schema();
Table power_rail_table(const Model& m, const Filter& filter);

}  // namespace zonetrace::trace
