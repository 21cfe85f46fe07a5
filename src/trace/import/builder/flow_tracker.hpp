#pragma once

#include <vector>

#include "trace/import/builder/app_event.hpp"

namespace zonetrace::trace {

/// Links the slices at which a flow stops. Calls arrive in time order, but stops of one time on different
/// threads come in any order.
class FlowTracker {
 public:
  explicit FlowTracker(Model& model) : model_(model) {}

  /// `slice` is `none` if the stop lies in none.
  void stop_at(Timestamp ts, const app::FlowStop& stop, RowId slice);
  void count_stops_without_slice(std::size_t count) { unlinked_ += static_cast<std::int64_t>(count); }
  void finish();

 private:
  /// A step or an end that came before any start.
  struct EarlyStop {
    app::FlowStop stop;
    RowId slice;
    /// The one before it with the same id.
    std::uint32_t previous;
  };

  void link(const app::FlowStop& stop, RowId slice);
  void link_early_steps(std::uint64_t id);
  void link_early_ends();

  Model& model_;
  /// The slice that each flow last left.
  FlatMap<std::uint64_t> open_;
  Timestamp now_ = no_time;
  /// Only those of `now_`.
  std::vector<EarlyStop> early_ends_;
  std::vector<EarlyStop> early_steps_;
  FlatMap<std::uint64_t> last_early_steps_;
  std::int64_t unlinked_ = 0;
};

}  // namespace zonetrace::trace
