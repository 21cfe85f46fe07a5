#pragma once

#include <vector>

#include "runtime/text/quantities.hpp"
#include "trace/import/builder/app_event.hpp"

namespace zonetrace::trace {

/// Links the slices at which a flow stops. Calls arrive in time order, but stops of one time on different
/// threads come in any order.
class FlowTracker {
 public:
  explicit FlowTracker(Model& model) : model_(model) {}

  /// `slice` is `none` if the stop lies in none.
  void stop_at(Timestamp ts, const app::FlowStop& stop, RowId slice) {
    if (std::exchange(now_, ts) != ts) link_early_ends();
    // A slice's own stop that both arrives and leaves may as well be the flow's first.
    const bool needs_start = stop.arrives && (!stop.leaves || stop.at != app::FlowStop::At::last_slice);
    if (slice == none) {
      open_.take(stop.id);
      ++unlinked_;
    } else if (!needs_start || open_.find(stop.id) != none) {
      link(stop, slice);
      if (!early_steps_.empty()) link_early_steps(stop.id);
    } else if (stop.leaves) {
      const auto index = static_cast<std::uint32_t>(early_steps_.size());
      early_steps_.push_back({stop, slice, last_early_steps_.put(stop.id, index)});
    } else {
      early_ends_.push_back({stop, slice, none});
    }
  }

  void count_stops_without_slice(std::size_t count) { unlinked_ += static_cast<std::int64_t>(count); }

  void finish() {
    link_early_ends();
    model_.add_diagnostic({"unlinked_flows", unlinked_, Harm::harmless,
                           text::format_count(unlinked_, "flow event") +
                               " in no slice or with no start, which is normal where a recording starts"});
  }

 private:
  /// A step or an end that came before any start.
  struct EarlyStop {
    app::FlowStop stop;
    RowId slice;
    /// The one before it with the same id.
    std::uint32_t previous;
  };

  void link(const app::FlowStop& stop, RowId slice) {
    const RowId from = stop.leaves ? open_.put(stop.id, slice) : open_.take(stop.id);
    if (stop.arrives && from != none && from != slice) model_.flows.push_back({from, slice});
  }

  void link_early_steps(std::uint64_t id) {
    std::vector<std::uint32_t> steps;
    for (std::uint32_t step = last_early_steps_.take(id); step != none; step = early_steps_[step].previous)
      steps.push_back(step);
    for (; !steps.empty(); steps.pop_back())
      link(early_steps_[steps.back()].stop, early_steps_[steps.back()].slice);
  }

  void link_early_ends() {
    // Steps whose start never came still lead to each other, and on to the end.
    for (const EarlyStop& step : early_steps_) {
      unlinked_ += last_early_steps_.find(step.stop.id) != none ? 1 : 0;
      link_early_steps(step.stop.id);
    }
    for (const EarlyStop& end : early_ends_) {
      unlinked_ += open_.find(end.stop.id) == none ? 1 : 0;
      link(end.stop, end.slice);
    }
    early_steps_.clear();
    early_ends_.clear();
  }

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
