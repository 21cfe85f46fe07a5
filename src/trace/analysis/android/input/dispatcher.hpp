#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/model/model.hpp"

// Input as system_server's InputDispatcher shows it, in the atrace category `input`.
namespace zonetrace::trace {

/// A touch or key that entered the dispatcher's queue.
struct InboundEvent {
  Timestamp ts = no_time;
  /// From Android 11.
  std::optional<std::uint32_t> id;
};

/// One event on its way to one window or gesture monitor.
struct InputMessage {
  /// Its row of DispatchedInput::events; `none` for a change of focus, or if its arrival is not in the trace.
  RowId event = none;
  /// It was sent no earlier.
  Timestamp queued = no_time;
  /// When the receiver was known to have finished with it.
  Timestamp finished = no_time;
  /// The earlier messages that the receiver had not finished with.
  std::int64_t backlog = 0;
  /// A gap hides what became of it.
  bool is_lost = false;
};

struct InputChannel {
  /// Such as "StatusBar". Empty for a gesture monitor. The counters keep only the start of a long one.
  std::string window;
  /// The thread that reads it, where `receiveMessage` says so.
  Utid reader = none;
  /// In time order.
  std::vector<InputMessage> messages;
};

struct DispatchedInput {
  /// In time order.
  std::vector<InboundEvent> events;
  std::vector<InputChannel> channels;
};

DispatchedInput find_dispatched_input(const Model& model);

}  // namespace zonetrace::trace
