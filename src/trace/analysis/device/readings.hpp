#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "trace/analysis/rows_by_key.hpp"

// The counters of the whole device, which are of no process and no CPU.
namespace zonetrace::trace {

/// By the counter's name, its rows in time order.
using DeviceReadings = std::map<std::string_view, std::vector<RowId>>;

/// `is_wanted` is asked once for each counter of whole numbers.
DeviceReadings device_readings(const Model& m, const std::function<bool(std::string_view name)>& is_wanted);

/// Those of `rows` within the span, and the one before and the one after it if `with_neighbours`.
Rows readings_in(const Model& m, Rows rows, Interval span, bool with_neighbours = false);

/// What a running total rose by.
struct Increase {
  /// From the first to the last moment that its readings cover.
  Interval span;
  /// The time that `amount` is for, which leaves out any stretch in which the total was reset.
  std::int64_t dur = 0;
  std::int64_t amount = 0;
};

/// The rate between two readings is taken as even. Empty if no two readings have any of `span` between them.
std::optional<Increase> increase_in(const Model& m, Rows total, Interval span);

}  // namespace zonetrace::trace
