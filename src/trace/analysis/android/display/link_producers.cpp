// No marker joins a producer to its layer, and their names are cut or differ. But the layer's counter rises
// while the producer is in its call, so each rise is a vote for those that were in one.
#include <map>

#include "trace/analysis/android/display/layers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// The calls into one queue of an app or, where that has no name, those of one thread.
struct CallStream {
  /// Places among all calls, ascending.
  std::vector<std::uint32_t> calls;
  /// The surface that it has most votes from.
  std::uint32_t surface = none;
  std::int64_t votes = 0;
  bool is_linked = false;
};

bool is_offscreen(const QueueCall& call) { return !call.queue.empty() && !call.is_blast(); }

/// The window in `VRI[MainActivity]#1(BLAST Consumer)1`, which the layer's name holds too.
std::string_view window_of(std::string_view queue) {
  take_until(queue, '[');
  return take_until(queue, ']');
}

class ProducerLinker {
 public:
  ProducerLinker(const Model& m, const QueueCalls& found, std::vector<Surface>& surfaces)
      : model_(m),
        calls_(found.calls),
        surfaces_(surfaces),
        is_taken_(calls_.size()),
        votes_(surfaces.size()) {
    std::map<std::tuple<Upid, Utid, std::string_view>, std::size_t> ids;
    for (std::uint32_t at = 0; at < calls_.size(); ++at) {
      const QueueCall& call = calls_[at];
      const std::size_t id =
          ids.try_emplace({call.upid, call.queue.empty() ? call.utid : none, call.queue}, ids.size())
              .first->second;
      streams_.resize(ids.size());
      streams_[id].calls.push_back(at);
      stream_of_.push_back(static_cast<std::uint32_t>(id));
    }
  }

  void run() {
    const auto followed = static_cast<std::uint32_t>(surfaces_.size());
    for (std::uint32_t id = 0; id < followed; ++id) vote(id);
    for (std::uint32_t id = 0; id < followed; ++id) link(id);
    for (const CallStream& stream : streams_) {
      const QueueCall& first = calls_[stream.calls.front()];
      // Beside layers that are followed, a bare queueBuffer is a camera's or a codec's, into an app.
      const bool may_be_shown = followed == 0 || first.is_swap || first.is_blast() || first.frame != none;
      if (!stream.is_linked && may_be_shown && !is_offscreen(first)) add_unfollowed(stream);
    }
    for (Surface& surface : surfaces_) find_producer(surface);
  }

 private:
  /// From Android 12 a buffer goes on to the compositor in a one-way call.
  static constexpr std::int64_t delivery = 3'000'000;

  bool is_delivered_later(const Surface& surface) const {
    return model_.strings[model_.counter_tracks[surface.counter].name].starts_with(
        transaction_counter_prefix);
  }

  /// Calls `visit(place)` for the calls that may have made a counter rise then, latest first.
  void for_calls_at(const Surface& surface, Timestamp ts, auto visit) const {
    constexpr std::ptrdiff_t most_at_once = 16;
    const std::int64_t slack = is_delivered_later(surface) ? delivery : 0;
    const std::ptrdiff_t end =
        std::ranges::upper_bound(calls_, ts, {}, [](const QueueCall& call) { return call.span.from; }) -
        calls_.begin();
    for (std::ptrdiff_t at = end - 1; at >= std::max<std::ptrdiff_t>(end - most_at_once, 0); --at) {
      const auto place = static_cast<std::uint32_t>(at);
      if (calls_[place].span.to + slack >= ts && !is_offscreen(calls_[place])) visit(place);
    }
  }

  void vote(std::uint32_t id) {
    const Surface& surface = surfaces_[id];
    for (const Buffer& buffer : surface.queue) {
      for_calls_at(surface, buffer.queue_ts, [&](std::uint32_t at) {
        const std::string_view window = window_of(calls_[at].queue);
        const bool names_agree = !window.empty() && contains(surface.layer, window);
        votes_[id][stream_of_[at]] += names_agree ? 4 : 1;
      });
    }
    for (const auto& [stream, votes] : votes_[id]) {
      if (votes > streams_[stream].votes)
        std::tie(streams_[stream].surface, streams_[stream].votes) = std::pair(id, votes);
    }
  }

  void link(std::uint32_t id) {
    Surface& surface = surfaces_[id];
    std::map<std::uint32_t, std::int64_t>& votes = votes_[id];
    // A thread may draw many layers, but a named queue feeds only one.
    std::erase_if(votes, [&](const auto& entry) {
      const CallStream& stream = streams_[entry.first];
      return calls_[stream.calls.front()].is_blast() && stream.surface != id;
    });
    if (votes.empty()) return;
    const auto best = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
    const auto rises =
        std::ranges::count_if(surface.queue, [](auto& buffer) { return buffer.queue_ts != no_time; });
    // A layer whose producer is not traced meets the calls of others by chance.
    if (4 * best->second < rises) return;
    const CallStream& main_stream = streams_[best->first];
    const Upid upid = calls_[main_stream.calls.front()].upid;
    std::uint32_t last = none;
    for (Buffer& buffer : surface.queue) {
      std::uint32_t chosen = none;
      for_calls_at(surface, buffer.queue_ts, [&](std::uint32_t at) {
        if (!is_taken_[at] && calls_[at].upid == upid && votes.contains(stream_of_[at]) &&
            (chosen == none || votes[stream_of_[at]] > votes[stream_of_[chosen]]))
          chosen = at;
      });
      if (chosen == none && is_delivered_later(surface))
        chosen = held_back(main_stream, last, buffer.queue_ts);
      if (chosen == none) continue;
      is_taken_[last = chosen] = true;
      streams_[stream_of_[chosen]].is_linked = true;
      buffer.slice = calls_[chosen].slice;
      buffer.frame = calls_[chosen].frame;
      buffer.ready_ts = calls_[chosen].ready_ts;
      buffer.free_ts = calls_[chosen].free_ts;
    }
  }

  /// An app keeps a buffer while the compositor holds too many, or until the window manager lets it go.
  std::uint32_t held_back(const CallStream& stream, std::uint32_t last, Timestamp ts) const {
    constexpr std::int64_t longest_hold = 250'000'000;
    const auto next = std::ranges::partition_point(stream.calls, [&](std::uint32_t at) {
      return (last != none && at <= last) || calls_[at].span.from < ts - longest_hold;
    });
    return next != stream.calls.end() && !is_taken_[*next] && calls_[*next].span.from <= ts ? *next : none;
  }

  void add_unfollowed(const CallStream& stream) {
    const std::string_view queue = calls_[stream.calls.front()].queue;
    Surface surface{.layer = std::string(queue.substr(0, queue.find("(BLAST")))};
    Timestamp last = no_time;
    for (const std::uint32_t at : stream.calls) {
      const QueueCall& call = calls_[at];
      if (!model_.slices.dur[call.slice].is_known()) continue;
      const bool follows_gap = last == no_time || model_.gap_index.first_hiding_all({last, call.span.to});
      surface.queue.push_back({call.slice, call.frame, last = call.span.to, call.ready_ts, call.free_ts});
      surface.queue.back().follows_gap = follows_gap;
    }
    if (!surface.queue.empty()) surfaces_.push_back(std::move(surface));
  }

  void find_producer(Surface& surface) const {
    std::map<Utid, std::size_t> counts;
    std::size_t most = 0;
    for (const Buffer& buffer : surface.queue) {
      if (buffer.slice == none) continue;
      const Utid utid = model_.slice_track(buffer.slice).utid;
      if (++counts[utid] > most) std::tie(surface.producer, most) = std::pair(utid, counts[utid]);
    }
    surface.upid = model_.process_of(surface.producer);
  }

  const Model& model_;
  const std::vector<QueueCall>& calls_;
  std::vector<Surface>& surfaces_;
  std::vector<CallStream> streams_;
  std::vector<std::uint32_t> stream_of_;
  std::vector<bool> is_taken_;
  /// By surface, then by stream.
  std::vector<std::map<std::uint32_t, std::int64_t>> votes_;
};

}  // namespace

void link_producers(const Model& model, const QueueCalls& found, std::vector<Surface>& surfaces) {
  ProducerLinker(model, found, surfaces).run();
}

}  // namespace zonetrace::trace
