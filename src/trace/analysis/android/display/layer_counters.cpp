#include "trace/analysis/android/display/layers.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// A queue has 64 slots (BufferQueueDefs.h).
constexpr std::int64_t most_queued = 64;

/// Up to Android 11, SurfaceFlinger has a counter of each layer's name among its others.
bool names_a_layer(std::string_view name, const QueueCalls& found, bool has_blast) {
  if (found.compositor_queues.contains(name)) return true;
  if (has_blast) return false;
  // This one counts transactions, and the others are input queues.
  if (name.starts_with("TX - ") || name.starts_with("oq:") || name.starts_with("wq:")) return false;
  // Makers add counters such as `LAYER#0 fps`.
  if (const auto number = take_after_last(name, "#")) return all_digits(*number);
  return name.starts_with("SurfaceView") ||
         (contains(name, "/") && contains(name, ".") && !contains(name, " "));
}

/// Follows one counter. The queue is first in, first out.
class QueueReplay {
 public:
  QueueReplay(const Model& m, Surface surface)
      : model_(m),
        surface_(std::move(surface)),
        is_apps_(m.strings[m.counter_tracks[surface_.counter].name].starts_with(app_counter_prefix)) {}

  void sample(Timestamp ts, std::int64_t value) {
    is_queue_ = is_queue_ && value >= 0 && value <= most_queued;
    if (!is_queue_) return;
    const std::int64_t rise = value - std::exchange(value_, value);
    const Timestamp last = std::exchange(last_ts_, ts);
    // A cut restates at its start the value that was in force.
    const auto is_restated = [&](Timestamp at) {
      return at == model_.first_ts() && !model_.fact("cut").empty();
    };
    if (last == no_time || model_.gap_index.first_hiding_all({last, ts + 1})) {
      start_over(is_restated(ts) ? no_time : ts);
    } else if (rise > 0) {
      for (std::int64_t i = 1; i <= rise; ++i)
        surface_.queue.push_back({.queue_ts = i == rise ? ts : no_time});
    } else if (rise < 0) {
      take(ts);
    } else if (value > 0 && !is_apps_) {
      // Without vsync, a new buffer replaces the last (BufferQueueProducer.cpp, mIsDroppable).
      surface_.queue.back().discarded = true;
      surface_.queue.push_back({.queue_ts = ts});
    }
    // The first buffer that an app's counter holds is on the screen, or about to be.
    if (is_apps_ && value == 1 && rise > 0) next_ = surface_.queue.size();
  }

  std::optional<Surface> finish() && {
    const bool got_any =
        std::ranges::any_of(surface_.queue, [](auto& buffer) { return buffer.queue_ts != no_time; });
    return is_queue_ && got_any ? std::optional(std::move(surface_)) : std::nullopt;
  }

 private:
  /// The app's counter also holds the buffer on the screen, which is released once its successor is latched
  /// (BLASTBufferQueue.cpp, releaseBuffer).
  std::int64_t waiting() const { return std::max<std::int64_t>(value_ - is_apps_, 0); }

  /// The fate of what was waiting is unknown, and so is whether this sample is a rise.
  void start_over(Timestamp ts) {
    surface_.queue.push_back({.latch_ts = value_ == 0 && !is_apps_ ? ts : no_time, .follows_gap = true});
    next_ = surface_.queue.size();
    last_taken_ = SIZE_MAX;
    for (std::int64_t i = 1; i <= value_; ++i)
      surface_.queue.push_back({.queue_ts = i == value_ ? ts : no_time, .follows_gap = true});
    if (is_apps_ && value_ > 0) ++next_;
  }

  /// Of the buffers that leave together, only the newest is shown. From Android 12 they leave one by one.
  void take(Timestamp ts) {
    constexpr std::int64_t one_commit = 2'500'000;
    std::vector<Buffer>& queue = surface_.queue;
    std::size_t end = queue.size();
    for (std::int64_t left = waiting(); left > 0 && end > next_; --end) left -= !queue[end - 1].discarded;
    for (; next_ < end; ++next_) {
      if (queue[next_].discarded) continue;
      if (last_taken_ != SIZE_MAX && ts - queue[last_taken_].latch_ts < one_commit) {
        queue[last_taken_].latch_ts = no_time;
        queue[last_taken_].discarded = true;
      }
      queue[last_taken_ = next_].latch_ts = ts;
    }
  }

  const Model& model_;
  Surface surface_;
  bool is_apps_;
  bool is_queue_ = true;
  std::int64_t value_ = 0;
  Timestamp last_ts_ = no_time;
  /// The oldest buffer that still waits, and the last that was latched.
  std::size_t next_ = 0;
  std::size_t last_taken_ = SIZE_MAX;
};

}  // namespace

std::vector<Surface> read_layer_counters(const Model& m, const QueueCalls& found) {
  const bool has_compositors_side = std::ranges::any_of(m.counter_tracks, [&](const CounterTrack& track) {
    return m.strings[track.name].starts_with(transaction_counter_prefix);
  });
  std::vector<QueueReplay> replays;
  std::vector<std::uint32_t> replay_of(m.counter_tracks.size(), none);
  for (std::uint32_t id = 0; id < m.counter_tracks.size(); ++id) {
    const CounterTrack& track = m.counter_tracks[id];
    std::string_view name = m.strings[track.name];
    if (track.real || track.upid == none) continue;
    if (skip_prefix(name, app_counter_prefix)) {
      if (has_compositors_side) continue;
      take_after_last(name, "BLAST#");
    } else if (!skip_prefix(name, transaction_counter_prefix) &&
               !(found.compositors.contains(track.upid) &&
                 names_a_layer(name, found, has_compositors_side))) {
      continue;
    }
    replay_of[id] = static_cast<std::uint32_t>(replays.size());
    replays.emplace_back(m, Surface{.layer = std::string(name), .counter = id});
  }
  for (std::size_t row = 0; row < m.counters.ts.size() && !replays.empty(); ++row) {
    if (const std::uint32_t at = replay_of[m.counters.track[row]]; at != none)
      replays[at].sample(m.counters.ts[row], m.counters.value[row]);
  }
  std::vector<Surface> surfaces;
  for (QueueReplay& replay : replays) {
    if (auto surface = std::move(replay).finish()) surfaces.push_back(std::move(*surface));
  }
  return surfaces;
}

}  // namespace zonetrace::trace
