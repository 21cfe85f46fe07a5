#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/analysis/android/display.hpp"

namespace zonetrace::trace {

/// A touch or key on its way to the screen. What the trace cannot tell is empty, `none` or `no_time`.
struct InputEvent {
  /// When it entered the dispatcher's queue, or else the earliest that the trace shows of it.
  Timestamp ts = no_time;
  /// Without the category `input`, `ts` may be only when the app got it.
  bool is_start_known = true;
  /// The title of the window that it was meant for; empty if only gesture monitors got it.
  std::string window;
  Upid upid = none;
  /// The thread that reads the window's input, and the `deliverInputEvent` that handled this.
  Utid utid = none;
  RowId slice = none;
  /// Each stage ends where the next begins: dispatch, handling, the frame, the compositor.
  Timestamp delivered_ts = no_time;
  Timestamp handled_ts = no_time;
  Timestamp queue_ts = no_time;
  Timestamp latch_ts = no_time;
  /// The first frame that could show it, as a place in Display::frames().
  std::uint32_t frame = none;
  /// The earlier events that the window had not finished with when this one was sent.
  std::optional<std::int64_t> backlog;
  /// How far the trace follows it: the latest of the times above, or of the window's answer to the
  /// dispatcher, or the trace's end if the window never answered.
  Timestamp last_ts = no_time;

  /// From the touch to the latch.
  std::optional<std::int64_t> dur() const {
    return is_start_known && latch_ts != no_time ? std::optional(latch_ts - ts) : std::nullopt;
  }
  /// The time for which it certainly waited.
  Interval known_part() const { return {ts, last_ts}; }
};

/// In time order; an event's place is its `id`.
std::vector<InputEvent> find_input_events(const Display& display);
bool input_passes(const Selector& selector, const InputEvent& event);

TableSchema input_event_schema();
Table input_events_table(const Display& display, const Filter& filter);

}  // namespace zonetrace::trace
