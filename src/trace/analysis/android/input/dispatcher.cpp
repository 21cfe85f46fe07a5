#include "trace/analysis/android/input/dispatcher.hpp"

#include <deque>
#include <map>
#include <unordered_map>

#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// No queue of a working phone is longer, and a damaged counter must not cost memory.
constexpr std::int64_t longest_input_queue = 4096;

struct DispatcherSignal {
  enum class Kind : std::uint8_t {
    other,
    inbound,
    outbound,
    waiting,
    notify,
    prepare,
    send,
    receive,
    finish
  };
  Kind kind = Kind::other;
  std::uint32_t channel = none;
  /// An event's id, or a message's sequence number.
  std::optional<std::uint32_t> number;
};

/// "Window{64a5630 u0 StatusBar}" up to Android 9, and later "903df71 StatusBar".
std::string_view window_title(std::string_view channel) {
  const bool has_braces = skip_prefix(channel, "Window{");
  if (!take_integer<std::uint32_t>(channel, 16) || !skip_prefix(channel, " ")) return {};
  if (!has_braces) return channel;
  std::string_view after_user = channel;
  if (skip_prefix(after_user, "u") && take_integer<int>(after_user) && skip_prefix(after_user, " "))
    channel = after_user;
  skip_suffix(channel, "}");
  return channel;
}

/// The value in "NAME(..., KEY=VALUE, ...)".
std::string_view marker_field(std::string_view marker, std::string_view key) {
  const std::string_view rest = take_after_last(marker, key).value_or("");
  return rest.substr(0, rest.find_first_of(",)"));
}

/// Follows each event through the dispatcher's queues, which are first in, first out: `iq` for all that come
/// in, and for each channel `oq:` until it is sent and `wq:` until the receiver has finished with it.
class DispatcherQueues {
 public:
  using Kind = DispatcherSignal::Kind;

  explicit DispatcherQueues(const Model& m) : model_(m) {}

  DispatcherSignal counter_signal(std::string_view name) {
    if (name == "iq") return {Kind::inbound};
    if (skip_prefix(name, "oq:")) return {Kind::outbound, channel_named(name)};
    if (skip_prefix(name, "wq:")) return {Kind::waiting, channel_named(name)};
    return {};
  }

  DispatcherSignal slice_signal(std::string_view name) {
    const auto number = [&](std::string_view key) {
      return to_integer<std::uint32_t>(marker_field(name, key));
    };
    if (name.starts_with("notifyMotion(id=")) return {Kind::notify, none, number("(id=")};
    if (skip_prefix(name, "prepareDispatchCycleLocked(inputChannel="))
      return {Kind::prepare, channel_named(name.substr(0, name.rfind(", "))), number(", id=")};
    const bool is_sent = skip_prefix(name, "sendMessage(inputChannel=");
    if (!is_sent && !skip_prefix(name, "receiveMessage(inputChannel=")) return {};
    // InputMessage::Type, as a number in Android 14 and by name after that.
    const std::string_view type = marker_field(name, ", type=");
    const bool is_finish = type == "0x2" || type == "FINISHED";
    if (!is_finish && type != "0x0" && type != "KEY" && type != "0x1" && type != "MOTION") return {};
    const Kind kind = is_finish ? Kind::finish : is_sent ? Kind::send : Kind::receive;
    return {kind, channel_named(name.substr(0, name.rfind(", seq="))), number(", seq=")};
  }

  /// In time order.
  void on_counter(const DispatcherSignal& signal, Timestamp ts, std::int64_t value) {
    if (value < 0 || value > longest_input_queue) return;
    mind_gaps(ts);
    if (signal.kind == Kind::inbound) return on_inbound(ts, static_cast<std::size_t>(value));
    Queues& queues = queues_of(signal.channel);
    if (signal.kind == Kind::waiting) return on_waiting(signal.channel, ts, value);
    if (value > std::ssize(queues.outbound)) {
      queues.outbound.push_back(add_message(signal.channel, ts));
    } else if (!queues.outbound.empty()) {
      queues.sent = queues.outbound.front();
      queues.outbound.pop_front();
    }
  }

  void on_slice(const DispatcherSignal& signal, Timestamp ts, Utid utid) {
    mind_gaps(ts);
    if (!signal.number) return;
    if (signal.kind == Kind::notify) {
      notified_[*signal.number] = ts;
    } else if (signal.kind == Kind::prepare) {
      on_prepare(*signal.number, ts);
    } else if (signal.kind == Kind::receive) {
      found_.channels[signal.channel].reader = utid;
    } else if (Queues& queues = queues_of(signal.channel); signal.kind == Kind::send) {
      if (!has_inbound_ && !has_ids_) current_ = add_event(ts);
      const bool is_counted = !queues.outbound.empty();
      const RowId message = is_counted ? queues.outbound.front() : add_message(signal.channel, ts);
      if (!is_counted) message_at(signal.channel, message).backlog = std::ssize(queues.by_sequence);
      queues.by_sequence[*signal.number] = message;
    } else if (const auto sent = queues.by_sequence.extract(*signal.number)) {
      finish(signal.channel, sent.mapped(), ts);
    }
  }

  DispatchedInput take() && {
    mind_gaps(model_.last_ts());
    for (std::uint32_t channel = 0; channel < queues_.size(); ++channel) queues_of(channel);
    return std::move(found_);
  }

 private:
  struct Queues {
    std::deque<RowId> outbound;
    /// It has left `outbound`, and the next sample of `wq:` counts it.
    RowId sent = none;
    /// The end of the wait queue: its front may have been sent before the trace shows it.
    std::deque<RowId> waiting;
    std::map<std::uint32_t, RowId> by_sequence;
    std::size_t gaps = 0;
    /// Those before it were sent before the last gap.
    RowId first_message = 0;
  };

  std::uint32_t channel_named(std::string_view name) {
    // The counters' names are cut to 39 bytes (InputDispatcher.cpp, traceOutboundQueueLength), which may be
    // within the " (server)" or " (client)" that tells a channel's ends apart.
    constexpr std::size_t kept_in_counters = 36;
    const std::string_view whole = trim(name.substr(0, name.find(" (")));
    const auto [entry, is_new] =
        channels_.try_emplace(trim(whole.substr(0, kept_in_counters)), queues_.size());
    if (is_new) {
      queues_.emplace_back();
      found_.channels.emplace_back();
    }
    std::string& window = found_.channels[entry->second].window;
    if (const std::string_view title = window_title(whole); title.size() > window.size()) window = title;
    return entry->second;
  }

  void mind_gaps(Timestamp ts) {
    if (latest_ != no_time && model_.gap_index.first_hiding_all({latest_, ts + 1})) {
      ++gaps_;
      inbound_.clear();
      current_ = none;
      has_dequeued_ = false;
    }
    latest_ = ts;
  }

  Queues& queues_of(std::uint32_t channel) {
    Queues& queues = queues_[channel];
    if (queues.gaps == gaps_) return queues;
    std::vector<InputMessage>& messages = found_.channels[channel].messages;
    for (RowId row = queues.first_message; row < messages.size(); ++row)
      messages[row].is_lost = messages[row].finished == no_time;
    return queues = {.gaps = gaps_, .first_message = static_cast<RowId>(messages.size())};
  }

  void on_inbound(Timestamp ts, std::size_t length) {
    has_inbound_ = true;
    if (length > inbound_.size()) {
      // A change of focus goes to the front and is not counted until the next sample
      // (enqueueFocusEventLocked).
      inbound_.insert(inbound_.begin(), length - inbound_.size() - 1, no_time);
      const bool is_carried_over = ts == model_.first_ts() && !model_.fact("cut").empty();
      inbound_.push_back(is_carried_over ? no_time : ts);
      return;
    }
    Timestamp arrival = no_time;
    for (; inbound_.size() > length; inbound_.pop_front()) arrival = inbound_.front();
    current_ = arrival == no_time ? none : add_event(arrival);
    has_dequeued_ = true;
  }

  void on_prepare(std::uint32_t id, Timestamp ts) {
    has_ids_ = true;
    // The top two bits say who made the event, and 1 is the dispatcher itself (Input.h, IdGenerator).
    if (id >> 30 == 1) {
      current_ = none;
    } else if (!has_inbound_ && (current_ == none || found_.events[current_].id != id)) {
      const auto notified = notified_.find(id);
      current_ = add_event(notified == notified_.end() ? ts : notified->second);
    }
    if (current_ != none && !found_.events[current_].id) found_.events[current_].id = id;
  }

  void on_waiting(std::uint32_t channel, Timestamp ts, std::int64_t length) {
    Queues& queues = queues_[channel];
    if (const RowId sent = std::exchange(queues.sent, none); sent != none) {
      message_at(channel, sent).backlog = std::max<std::int64_t>(length - 1, 0);
      queues.waiting.push_back(sent);
    }
    for (; std::ssize(queues.waiting) > length; queues.waiting.pop_front())
      finish(channel, queues.waiting.front(), ts);
  }

  RowId add_event(Timestamp ts) {
    found_.events.push_back({std::max(ts, found_.events.empty() ? ts : found_.events.back().ts)});
    return static_cast<RowId>(found_.events.size() - 1);
  }

  RowId add_message(std::uint32_t channel, Timestamp ts) {
    // Something is being dispatched, so what looked like the first arrival was a departure.
    if (!std::exchange(has_dequeued_, true)) std::ranges::fill(inbound_, no_time);
    std::vector<InputMessage>& messages = found_.channels[channel].messages;
    // A second one is a cancel or the like, which the dispatcher made up.
    const bool is_first = messages.empty() || messages.back().event != current_;
    messages.push_back({is_first ? current_ : none, ts});
    return static_cast<RowId>(messages.size() - 1);
  }

  InputMessage& message_at(std::uint32_t channel, RowId row) {
    return found_.channels[channel].messages[row];
  }

  /// The app's own word comes before the dispatcher's.
  void finish(std::uint32_t channel, RowId row, Timestamp ts) {
    if (InputMessage& message = message_at(channel, row); message.finished == no_time) message.finished = ts;
  }

  const Model& model_;
  DispatchedInput found_;
  std::map<std::string_view, std::uint32_t> channels_;
  std::vector<Queues> queues_;
  /// When each arrived, or `no_time`.
  std::deque<Timestamp> inbound_;
  std::unordered_map<std::uint32_t, Timestamp> notified_;
  /// The event that is being dispatched.
  RowId current_ = none;
  bool has_inbound_ = false;
  bool has_ids_ = false;
  bool has_dequeued_ = false;
  Timestamp latest_ = no_time;
  std::size_t gaps_ = 0;
};

}  // namespace

DispatchedInput find_dispatched_input(const Model& m) {
  using Kind = DispatcherSignal::Kind;
  DispatcherQueues queues(m);
  std::vector<DispatcherSignal> by_track;
  by_track.reserve(m.counter_tracks.size());
  for (const CounterTrack& track : m.counter_tracks)
    by_track.push_back(track.real ? DispatcherSignal{} : queues.counter_signal(m.strings[track.name]));

  std::size_t sample = 0;
  const auto counters_until = [&](Timestamp ts) {
    for (const std::size_t end = m.counters.ts.started_by(ts); sample < end; ++sample) {
      const DispatcherSignal& signal = by_track[m.counters.track[sample]];
      if (signal.kind != Kind::other)
        queues.on_counter(signal, m.counters.ts[sample], m.counters.value[sample]);
    }
  };
  std::vector<std::optional<DispatcherSignal>> by_name(m.strings.size());
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    std::optional<DispatcherSignal>& signal = by_name[m.slices.name[slice]];
    if (!signal) signal = queues.slice_signal(m.strings[m.slices.name[slice]]);
    if (signal->kind == Kind::other) continue;
    counters_until(m.slices.ts[slice]);
    queues.on_slice(*signal, m.slices.ts[slice], m.slice_track(slice).utid);
  }
  counters_until(m.last_ts());
  return std::move(queues).take();
}

}  // namespace zonetrace::trace
