#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/android/startup_markers.hpp"
#include "trace/analysis/android/startups.hpp"

namespace zonetrace::trace {

/// What goes on beside a start and tends to slow it, though the main thread may never wait for it.
class StartupBackground {
 public:
  StartupBackground(const Model& model, const StartupMarkers& markers, const std::vector<Startup>& startups);

  /// Appends them, longest first.
  void add_costs(const Startup& startup, std::vector<StartupCost>& costs) const;

 private:
  /// The time of a kind of marker on the app's other threads.
  StartupCost marked_time(const Startup& startup, StartupMarkers::Kind kind) const;
  std::optional<StartupCost> missing_compilation(const Startup& startup) const;
  std::optional<StartupCost> installer(const Startup& startup) const;
  std::optional<StartupCost> other_start(const Startup& startup) const;

  const Model& model_;
  const StartupMarkers& markers_;
  const std::vector<Startup>& startups_;
  /// The sched slices of dex2oat and installd.
  std::vector<RowId> installer_runs_;
  /// For each start, the earlier one that ends last; or `none`.
  std::vector<std::uint32_t> longest_earlier_;
};

}  // namespace zonetrace::trace
