#include "trace/analysis/android/input/deliveries.hpp"

#include <map>

#include "trace/analysis/interval.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::string_view delivery_marker = "deliverInputEvent";

void read_delivery_fields(std::string_view name, InputDelivery& delivery) {
  while (!name.empty()) {
    std::string_view word = take_word(name);
    if (skip_prefix(word, "id=")) delivery.id = to_integer<std::uint32_t>(word);
    if (skip_prefix(word, "eventTimeNano=")) delivery.event_time = to_integer<std::int64_t>(word);
  }
}

/// A window's counter falls just before each delivery to it (ViewRootImpl.doProcessInputEvents).
void name_delivery_windows(const Model& m, std::vector<InputDelivery>& deliveries) {
  std::vector<std::string_view> titles;
  for (const CounterTrack& track : m.counter_tracks) {
    std::string_view name = m.strings[track.name];
    titles.push_back(skip_prefix(name, "aq:pending:") ? name : "");
  }
  std::map<Upid, std::string_view> latest;
  std::size_t sample = 0;
  for (InputDelivery& delivery : deliveries) {
    for (const std::size_t end = m.counters.ts.started_by(delivery.begin); sample < end; ++sample) {
      const std::string_view title = titles[m.counters.track[sample]];
      if (!title.empty()) latest[m.counter_track(sample).upid] = title;
    }
    delivery.window = latest[delivery.upid];
  }
}

/// A process and the title of one of its windows.
using InputReceiver = std::pair<Upid, std::string_view>;

/// A delivery to the window that most often handled something while one of the channel's messages was out.
/// Its name alone does not tell, since the dispatcher keeps as little as "com.example.androi" of it.
RowId receiver_of(const Model& m, const InputChannel& channel, const std::vector<InputDelivery>& deliveries) {
  constexpr std::ptrdiff_t most_candidates = 8;
  std::map<InputReceiver, std::pair<std::size_t, RowId>> votes;
  for (const InputMessage& message : channel.messages) {
    if (message.is_lost) continue;
    const auto first = std::ranges::lower_bound(deliveries, message.queued, {}, &InputDelivery::begin);
    for (auto each = first; each != deliveries.end() && each - first < most_candidates; ++each) {
      if (message.finished != no_time && each->begin > message.finished) break;
      if (!each->window.empty() && !each->window.starts_with(channel.window)) continue;
      if (channel.reader != none && m.process_of(channel.reader) != each->upid) continue;
      auto& [count, example] = votes[{each->upid, each->window}];
      ++count;
      example = static_cast<RowId>(each - deliveries.begin());
    }
  }
  if (votes.empty()) return none;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second.first; })
      ->second.second;
}

/// A delivery takes the oldest message. It takes later ones too, as a batch, if they were finished before the
/// next delivery can have been, or if its id is theirs.
std::vector<RowId> deliveries_of_messages(const DispatchedInput& input, const InputChannel& channel,
                                          const std::vector<InputDelivery>& all,
                                          const std::vector<RowId>& own) {
  const std::vector<InputMessage>& messages = channel.messages;
  const auto has_id_of = [&](const InputMessage& message, RowId delivery) {
    return message.event != none && all[delivery].id && input.events[message.event].id == all[delivery].id;
  };
  std::vector<RowId> matched(messages.size(), none);
  auto next = own.begin();
  RowId current = none;
  for (std::size_t row = 0; row < messages.size(); ++row) {
    const InputMessage& message = messages[row];
    if (message.is_lost) {
      current = none;
      continue;
    }
    next =
        std::partition_point(next, own.end(), [&](RowId each) { return all[each].begin < message.queued; });
    const auto could_handle = [&](RowId delivery) {
      return all[delivery].begin >= message.queued &&
             (message.finished == no_time || all[delivery].earliest_finish <= message.finished);
    };
    const bool fits_batch = current != none && could_handle(current);
    if (next != own.end() && could_handle(*next) && !(fits_batch && has_id_of(message, current))) {
      matched[row] = current = *next++;
    } else if (fits_batch && (message.finished != no_time || has_id_of(message, current))) {
      matched[row] = current;
    }
  }
  return matched;
}

}  // namespace

std::vector<InputDelivery> find_input_deliveries(const Model& m) {
  std::vector<bool> is_marker(m.strings.size());
  for (StringId name = 0; name < is_marker.size(); ++name) {
    std::string_view text = m.strings[name];
    is_marker[name] = skip_prefix(text, delivery_marker) && (text.empty() || text.starts_with(" src="));
  }
  std::vector<InputDelivery> deliveries;
  // The async slice lasts until the event is finished, as by an input method or a game's own thread. From
  // Android 11 a thread's slice with the event's fields follows its begin.
  std::map<Upid, std::size_t> without_fields;
  for (RowId slice = 0; slice < m.slices.ts.size(); ++slice) {
    if (!is_marker[m.slices.name[slice]]) continue;
    const SliceTrack& track = m.slice_track(slice);
    const Upid upid = m.process_of(track);
    const Timestamp begin = m.slices.ts[slice];
    const Timestamp end = m.slices.dur[slice].is_known() ? reach_of_slice(m, slice).to : no_time;
    const std::string_view name = m.strings[m.slices.name[slice]];
    if (track.kind == SliceKind::async) {
      without_fields[upid] = deliveries.size();
      deliveries.push_back({slice, worker_of(m, slice), upid, {}, begin, end, std::max(begin, end)});
      continue;
    }
    const auto async = without_fields.extract(upid);
    const bool is_its_second =
        async && (deliveries[async.mapped()].end == no_time || deliveries[async.mapped()].end >= begin);
    if (!is_its_second) deliveries.push_back({slice, track.utid, upid, {}, begin, end, begin});
    InputDelivery& delivery = is_its_second ? deliveries[async.mapped()] : deliveries.back();
    delivery.slice = slice;
    delivery.utid = track.utid;
    read_delivery_fields(name, delivery);
  }
  if (!deliveries.empty()) name_delivery_windows(m, deliveries);
  return deliveries;
}

std::vector<ChannelDeliveries> match_deliveries(const Model& m, const DispatchedInput& input,
                                                const std::vector<InputDelivery>& deliveries) {
  std::map<InputReceiver, std::vector<RowId>> by_receiver;
  for (RowId row = 0; row < deliveries.size(); ++row)
    by_receiver[{deliveries[row].upid, deliveries[row].window}].push_back(row);
  std::vector<ChannelDeliveries> matched;
  for (const InputChannel& channel : input.channels) {
    const RowId receiver = channel.window.empty() ? none : receiver_of(m, channel, deliveries);
    if (receiver == none) {
      matched.push_back({none, std::vector<RowId>(channel.messages.size(), none)});
      continue;
    }
    const std::vector<RowId>& own = by_receiver[{deliveries[receiver].upid, deliveries[receiver].window}];
    matched.push_back({receiver, deliveries_of_messages(input, channel, deliveries, own)});
  }
  return matched;
}

}  // namespace zonetrace::trace
