#pragma once

#include <optional>
#include <vector>

#include "trace/analysis/android/input/dispatcher.hpp"

// Input as apps show it, in the atrace category `view`.
namespace zonetrace::trace {

/// One call of ViewRootImpl.deliverInputEvent: an event, or all the moves that came since the last frame.
struct InputDelivery {
  RowId slice = none;
  Utid utid = none;
  Upid upid = none;
  /// Its title, if the trace has the counter `aq:pending:`.
  std::string_view window;
  Timestamp begin = no_time;
  /// `no_time` if the trace does not show it.
  Timestamp end = no_time;
  /// The dispatcher cannot have heard of its end before this.
  Timestamp earliest_finish = no_time;
  /// From Android 11. The time is on the monotonic clock.
  std::optional<std::uint32_t> id;
  std::optional<std::int64_t> event_time;
};

/// In time order.
std::vector<InputDelivery> find_input_deliveries(const Model& model);

struct ChannelDeliveries {
  /// One of the deliveries to the channel's window, or `none`.
  RowId receiver = none;
  /// For each message, the delivery that handled it, or `none`.
  std::vector<RowId> of_message;
};

/// For each channel.
std::vector<ChannelDeliveries> match_deliveries(const Model& model, const DispatchedInput& input,
                                                const std::vector<InputDelivery>& deliveries);

}  // namespace zonetrace::trace
