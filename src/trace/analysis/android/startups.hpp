#pragma once

#include <string_view>
#include <vector>

#include "trace/analysis/interval.hpp"
#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"

namespace zonetrace::trace {

struct Startup {
  /// The async slices that mark it. Android 13 writes two, and the first is the fuller.
  std::vector<RowId> markers;
  Interval span;
  bool ended = true;
  std::string_view package;
  /// Empty unless a marker states it.
  std::string_view type;
  Upid upid = none;
  Utid main_thread = none;
};

/// In time order.
std::vector<Startup> find_startups(const Model& model);
bool startup_passes(const Selector& selector, const Startup& startup);

Table startups_table(Explainer& explainer, const Filter& filter);
Table startup_phases_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
