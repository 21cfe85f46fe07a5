#pragma once

#include <string_view>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/explainer.hpp"
#include "trace/tables/schema.hpp"

namespace zonetrace::trace {

struct Phase {
  std::string_view name;
  RowId slice;
  Interval span;
};

struct Startup {
  /// The async slices that mark it. Android 13 writes two, and the first is the fuller.
  std::vector<RowId> markers;
  /// The other slices that tell of its beginning and its outcome.
  std::vector<RowId> notices;
  Interval span;
  bool ended = true;
  /// A gap or a cut hides a part of it.
  bool damaged = false;
  /// Empty if it failed, was cancelled or stayed in one process.
  std::string_view package;
  /// Empty unless a marker states it.
  std::string_view type;
  Upid upid = none;
  Utid main_thread = none;
  /// Empty until find_phases().
  std::vector<Phase> phases;
};

/// In time order, with the launches that are no start.
std::vector<Startup> find_launches(const Model& model);
/// The main thread's known steps, its first frame after one, and the time around them. They add up to the
/// start.
void find_phases(const Model& model, std::vector<Startup>& startups);
/// In time order.
std::vector<Startup> find_startups(const Model& model);
bool startup_passes(const Selector& selector, const Startup& startup);

TableSchema startup_schema();
TableSchema startup_phase_schema();
Table startups_table(Explainer& explainer, const Filter& filter);
Table startup_phases_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
