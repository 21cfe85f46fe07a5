#include "trace/analysis/android/input/input_events.hpp"

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/input/deliveries.hpp"
#include "trace/analysis/android/input/responses.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/clock_offsets.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

struct SentTo {
  std::uint32_t channel = none;
  RowId message = none;
};

/// For each event, the window that it was meant for. A touch also goes to gesture monitors and to the
/// wallpaper, and a gesture's first one, before its own window, to those that watch for touches outside them
/// (InputDispatcher.cpp, findTouchedWindowTargetsLocked). An event that went nowhere has no message.
std::vector<SentTo> targets_of_input(const DispatchedInput& input,
                                     const std::vector<InputDelivery>& deliveries,
                                     const std::vector<ChannelDeliveries>& matched) {
  const auto claim_of = [&](SentTo to) {
    const InputChannel& channel = input.channels[to.channel];
    const InputMessage& message = channel.messages[to.message];
    const RowId receiver = matched[to.channel].receiver;
    const RowId delivery = matched[to.channel].of_message[to.message];
    const bool is_window = !channel.window.empty();
    const bool gets_next = to.message + 1 < channel.messages.size() &&
                           channel.messages[to.message + 1].event == message.event + 1;
    const bool has_its_id = delivery != none && deliveries[delivery].id &&
                            deliveries[delivery].id == input.events[message.event].id;
    // A wallpaper has no views, and so no counter with its title.
    const bool has_views = receiver != none && !deliveries[receiver].window.empty();
    return std::tuple(is_window, has_its_id, gets_next, has_views,
                      has_views ? message.queued : -message.queued);
  };
  std::vector<SentTo> targets(input.events.size());
  for (std::uint32_t channel = 0; channel < input.channels.size(); ++channel) {
    const std::vector<InputMessage>& messages = input.channels[channel].messages;
    for (RowId row = 0; row < messages.size(); ++row) {
      if (messages[row].event == none) continue;
      SentTo& target = targets[messages[row].event];
      if (target.channel == none || claim_of({channel, row}) > claim_of(target)) target = {channel, row};
    }
  }
  return targets;
}

void take_receiver(InputEvent& event, const InputDelivery& delivery) {
  if (!delivery.window.empty()) event.window = delivery.window;
  event.upid = delivery.upid;
  event.utid = delivery.utid;
}

void take_delivery(InputEvent& event, const InputDelivery& delivery) {
  take_receiver(event, delivery);
  event.slice = delivery.slice;
  event.delivered_ts = delivery.begin;
  event.handled_ts = delivery.end;
}

std::vector<InputEvent> dispatched_events(const Model& m, const DispatchedInput& input,
                                          const std::vector<InputDelivery>& deliveries) {
  const std::vector<ChannelDeliveries> matched = match_deliveries(m, input, deliveries);
  std::vector<InputEvent> events;
  for (const SentTo& to : targets_of_input(input, deliveries, matched)) {
    if (to.channel == none) continue;
    const InputChannel& channel = input.channels[to.channel];
    const InputMessage& message = channel.messages[to.message];
    InputEvent& event = events.emplace_back();
    event.ts = input.events[message.event].ts;
    event.last_ts = message.queued;
    if (channel.window.empty()) continue;
    event.window = channel.window;
    event.utid = channel.reader;
    event.upid = m.process_of(channel.reader);
    event.backlog = message.backlog;
    if (const RowId receiver = matched[to.channel].receiver; receiver != none)
      take_receiver(event, deliveries[receiver]);
    if (const RowId delivery = matched[to.channel].of_message[to.message]; delivery != none)
      take_delivery(event, deliveries[delivery]);
    if (event.handled_ts != no_time || message.is_lost) continue;
    // A cut may have left the answer out.
    const bool is_unanswered = message.finished == no_time && m.fact("cut").empty();
    event.last_ts = is_unanswered ? m.last_ts() : std::max(message.queued, message.finished);
  }
  return events;
}

/// What to add to a time of the monotonic clock, if the trace tells to within a millisecond.
std::optional<std::int64_t> monotonic_offset(const Model& m) {
  const ClockOffsets clocks = clock_offsets(m);
  const auto mono = clocks.find("mono");
  if (mono == clocks.end() || mono->second.error > 1'000'000) return std::nullopt;
  return -mono->second.ahead;
}

/// For a trace that shows only the apps' side.
std::vector<InputEvent> delivered_events(const Model& m, const std::vector<InputDelivery>& deliveries) {
  const bool has_times =
      std::ranges::any_of(deliveries, [](const auto& each) { return each.event_time.has_value(); });
  // The trace that a cut came from may have had the dispatcher's times.
  const auto offset = has_times && m.fact("cut").empty() ? monotonic_offset(m) : std::nullopt;
  std::vector<InputEvent> events;
  for (const InputDelivery& delivery : deliveries) {
    InputEvent& event = events.emplace_back();
    take_delivery(event, delivery);
    // A suspend since the marker would have moved the clocks apart.
    constexpr std::int64_t longest_wait = 10'000'000'000;
    const std::int64_t reached = delivery.begin - offset.value_or(0);
    event.is_start_known = offset && delivery.event_time && *delivery.event_time <= reached &&
                           *delivery.event_time > reached - longest_wait;
    event.ts = event.is_start_known ? *delivery.event_time + *offset : delivery.begin;
    event.last_ts = known_part_of_slice(m, delivery.slice).to;
  }
  std::ranges::stable_sort(events, {}, &InputEvent::ts);
  return events;
}

void follow_to_screen(const Display& display, InputResponses& responses, InputEvent& event) {
  if (event.handled_ts == no_time) return;
  event.frame = responses.frame_after(event.upid, event.utid, {event.delivered_ts, event.handled_ts});
  if (event.frame == none) return;
  const Timestamp queued = display.frames()[event.frame].queue_ts;
  const Timestamp latched = responses.latch_of(event.frame);
  if (queued >= event.handled_ts) event.queue_ts = queued;
  if (event.queue_ts != no_time && latched >= queued) event.latch_ts = latched;
}

/// A gap may hide the delivery or the frame that it really had.
void forget_from_gap(const Model& m, InputEvent& event) {
  event.last_ts =
      std::max({event.last_ts, event.delivered_ts, event.handled_ts, event.queue_ts, event.latch_ts});
  const auto gap = m.gap_index.first_hiding_all({event.ts, event.last_ts + 1});
  if (!gap) return;
  event.last_ts = before(*gap, event.known_part()).to;
  for (Timestamp* stage : {&event.delivered_ts, &event.handled_ts, &event.queue_ts, &event.latch_ts}) {
    if (*stage >= gap->from) *stage = no_time;
  }
  if (event.queue_ts == no_time) event.frame = none;
  if (event.delivered_ts == no_time) event.slice = none;
}

}  // namespace

std::vector<InputEvent> find_input_events(const Display& display) {
  const Model& m = display.model();
  const DispatchedInput input = find_dispatched_input(m);
  const std::vector<InputDelivery> deliveries = find_input_deliveries(m);
  std::vector<InputEvent> events =
      input.events.empty() ? delivered_events(m, deliveries) : dispatched_events(m, input, deliveries);
  if (events.empty()) return events;
  InputResponses responses(display);
  for (InputEvent& event : events) {
    follow_to_screen(display, responses, event);
    forget_from_gap(m, event);
  }
  return events;
}

bool input_passes(const Selector& selector, const InputEvent& event) {
  return (event.utid == none ? selector.process_passes(event.upid) : selector.thread_passes(event.utid)) &&
         selector.span_passes(event.ts, Duration::exactly(event.known_part().length())) &&
         (selector.filter().cpus.empty() || selector.ran_on_cpus(event.utid, event.known_part()));
}

TableSchema input_event_schema() {
  TableSchema t("input_event", "a touch or key; see [input latency](input-latency.md)");
  t.add("id", as::count, "its number");
  t.add("ts", as::time, "when it entered the input dispatcher's queue");
  t.add("dur", as::duration, "until the compositor latched the first frame that could show it; NULL if none");
  t.add("pid", as::pid, "the process that it was meant for");
  t.add("process_name", as::label, "that process's name");
  t.add("window", as::label, "the window's title; NULL if only gesture monitors got it");
  t.add("dispatch_dur", as::duration, "the part of `dur` until the app began to handle it");
  t.add("handle_dur", as::duration, "the part until the app had finished with it");
  t.add("frame_id", as::count, "that frame's `id`");
  t.add("frame_dur", as::duration, "the part until the frame's buffer was queued");
  t.add("compositor_dur", as::duration, "the part until the latch");
  t.add("backlog", as::count, "the earlier events that the window had not finished with when it was sent");
  t.add("slice_id", as::slice, "the `deliverInputEvent` that handled it, which a batch of moves shares");
  t.add("least_dur", as::duration, "how long it certainly waited, as far as the trace follows it");
  return t;
}

Table input_events_table(const Display& display, const Filter& filter) {
  const Model& m = display.model();
  const std::vector<InputEvent> events = find_input_events(display);
  Selector selector(m, filter);
  std::vector<Selector::Named> windows;
  windows.reserve(events.size());
  for (const InputEvent& event : events) windows.push_back({event.window});
  const std::vector<bool> is_named = selector.match_names(windows, "window");

  const auto between = [](Timestamp from, Timestamp to) {
    return from == no_time || to == no_time ? Value() : Value(to - from);
  };
  TableBuilder rows(input_event_schema().result_columns());
  for (std::size_t id = 0; id < events.size(); ++id) {
    const InputEvent& event = events[id];
    if (!is_named[id] || !input_passes(selector, event)) continue;
    rows.add_row({id, event.ts, event.dur(), pid_of(m, event.upid), display.process_name(event.upid),
                  event.window.empty() ? Value() : Value(event.window),
                  between(event.is_start_known ? event.ts : no_time, event.delivered_ts),
                  between(event.delivered_ts, event.handled_ts), id_or_null(event.frame),
                  between(event.handled_ts, event.queue_ts), between(event.queue_ts, event.latch_ts),
                  event.backlog, id_or_null(event.slice), event.known_part().length()});
  }
  Table table = std::move(rows).finish();
  if (events.empty())
    return with_notes(table, {"this trace has no touches or keys; record with 'atrace input view gfx'"});
  if (!std::ranges::all_of(events, &InputEvent::is_start_known))
    table.add_note(
        "the trace does not show when input arrived, only when apps got it; record with 'atrace input'");
  if (std::ranges::all_of(events, [](const InputEvent& event) { return event.slice == none; }))
    table.add_note("the trace does not show apps handling their input; record with 'atrace view'");
  return with_notes(table, selector.notes(table.empty()));
}

}  // namespace zonetrace::trace
