#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "trace/analysis/selector.hpp"
#include "trace/analysis/why/diagnosis/diagnostician.hpp"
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
  /// Until the app reported itself fully drawn. Empty until find_full_durs(), and if it did not.
  std::optional<std::int64_t> full_dur;
};

/// Something that a start's time went to, or that went on beside it.
struct StartupCost {
  /// A diagnosis's name, or a closer one such as `inflation`.
  std::string_view what;
  /// Its `cost` is 0 for what has no length, such as a missing baseline profile.
  Verdict verdict;
  /// Of calls or markers, where they were counted.
  std::optional<std::int64_t> count;
  std::string_view advice;
  /// It is a part of the start's own time. Those add up to the start.
  bool is_part = true;
};

/// Says what starts took their time for. Making one takes a few passes over the slices.
class StartupCosts {
 public:
  /// `startups` are all of the trace, with their phases. They and the explainer must outlive this.
  StartupCosts(Explainer& explainer, const std::vector<Startup>& startups);

  /// The parts of one of those starts, costliest first, and then what went on beside it. Never empty.
  std::vector<StartupCost> of(const Startup& startup);

 private:
  struct Sources;
  std::shared_ptr<Sources> sources_;
};

/// The first of a start's costs, or the `unknown` one if that could have made it another.
const StartupCost& main_cost(const std::vector<StartupCost>& costs);

/// In time order, with the launches that are no start.
std::vector<Startup> find_launches(const Model& model);
/// The main thread's known steps, its first frame after one, and the time around them. They add up to the
/// start.
void find_phases(const Model& model, std::vector<Startup>& startups);
/// In time order.
std::vector<Startup> find_startups(const Model& model);
void find_full_durs(const Model& model, std::vector<Startup>& startups);
/// With their phases and `full_dur`.
std::vector<Startup> find_startups_in_full(const Model& model);
bool startup_passes(const Selector& selector, const Startup& startup);

TableSchema startup_schema();
TableSchema startup_phase_schema();
TableSchema startup_cost_schema();
Table startups_table(Explainer& explainer, const Filter& filter);
Table startup_phases_table(Explainer& explainer, const Filter& filter);
Table startup_costs_table(Explainer& explainer, const Filter& filter);

}  // namespace zonetrace::trace
