// A refresh that shows no new picture is a drop if a frame that goes on to queue a buffer was under way. The
// gaps are read from the latches, since the VSYNC counters stop while nothing is queued.
#include "trace/analysis/android/display/drops.hpp"

#include <numeric>

#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// From one picture on the screen to the next.
struct PictureChange {
  /// Null if the trace does not show it.
  const Buffer* before;
  /// The one that was to follow it. It is `shown` too, unless it was discarded.
  const Buffer& awaited;
  const Buffer& shown;
  /// The picture after `shown`; may be null.
  const Buffer* after;
  std::int64_t period;

  std::int64_t refreshes() const { return refreshes_in(time_between(*before, shown), period); }

  static std::int64_t time_between(const Buffer& a, const Buffer& b) {
    return a.present_ts != no_time && b.present_ts != no_time ? b.present_ts - a.present_ts
                                                              : b.taken_ts() - a.taken_ts();
  }
};

struct Judgement {
  std::optional<std::int64_t> dropped;
  /// The producer did not rest between the two pictures.
  bool is_continuous = false;
};

class DropCounter {
 public:
  DropCounter(const Model& m, const std::vector<Frame>& frames, const Surface& surface)
      : model_(m), frames_(frames), surface_(surface), cut_(m.fact("cut")) {}

  Judgement judge(const PictureChange& change) {
    const Frame* frame = frame_of(&change.awaited);
    if (change.before != nullptr && change.refreshes() <= 1) return {0, true};
    // These cuts leave out the other frames or threads that a drop is told by.
    if (frame == nullptr || frame->intended_ts == no_time || contains(cut_, "--thread") ||
        contains(cut_, "--name"))
      return {};
    return surface_.draws_itself ? judge_by_rate(change, *frame) : judge_by_callbacks(change, *frame);
  }

 private:
  const Frame* frame_of(const Buffer* buffer) const {
    return buffer == nullptr || buffer->frame == none ? nullptr : &frames_[buffer->frame];
  }

  /// The latches that passed from when the frame was due until it was taken.
  static std::int64_t latches_missed(const PictureChange& change, const Frame& frame, std::int64_t allowed) {
    const Buffer& shown = change.shown;
    const Timestamp taken =
        shown.present_ts != no_time ? shown.present_ts - shown.composition_dur : shown.taken_ts();
    return std::max<std::int64_t>(taken - frame.intended_ts - allowed + change.period / 8, 0) / change.period;
  }

  Judgement judge_by_callbacks(const PictureChange& change, const Frame& frame) {
    const std::int64_t period = change.period;
    const Frame* previous = frame_of(change.before);
    if (previous != nullptr && previous->intended_ts == no_time) return {};
    const std::int64_t pause =
        previous == nullptr ? INT64_MAX : frame.intended_ts - next_vsync_after(*previous, period);
    if (pause < period / 2) return {change.refreshes() - 1, true};

    const Interval history{frame.intended_ts - long_pause - period, change.shown.latch_ts};
    if (previous == nullptr &&
        (model_.gap_index.first_hiding_all(history) || (!cut_.empty() && history.from < model_.first_ts())))
      return {};
    std::int64_t allowed = period;
    if (!frame.timeline_rows.empty()) {
      const Duration planned = model_.frame_timeline[frame.timeline_rows.front()].expected_dur;
      if (planned.is_known()) allowed = planned.extent();
    }
    std::int64_t late = latches_missed(change, frame, allowed);
    if (change.before != nullptr) late = std::min(late, change.refreshes() - 1);
    // The first frame of a motion is often a refresh late. With nothing moving yet, that is only latency.
    if (pause > long_pause) return {late > 1 ? late : 0};
    // In a longer pipeline every frame takes more than a refresh, so only a rise in that time counts.
    const std::int64_t stride = refreshes_in(frame.intended_ts - previous->intended_ts, period);
    if (change.before->dropped.value_or(0) == 0)
      late = std::clamp<std::int64_t>(change.refreshes() - stride, 0, late);
    return {late, std::exchange(last_stride_, stride) == stride};
  }

  Judgement judge_by_rate(const PictureChange& change, const Frame& frame) const {
    const std::int64_t period = change.period;
    if (frame.follows_idle) return {0};
    if (change.before == nullptr || !surface_.steady_interval) return {};
    // At a rate that does not divide the display's, some pictures stay a refresh longer than others.
    const std::int64_t usual = (frame.budget - period / 10) / period + 1;
    const std::int64_t late = std::max<std::int64_t>(change.refreshes() - usual, 0);

    // A producer that keeps its pace by a clock of its own drifts past the latch now and then. One picture
    // then stays a refresh longer, and another, before or after it, a refresh less.
    const Timestamp ready = std::max(change.awaited.queue_ts, change.awaited.ready_ts);
    const bool has_drifted = late == 1 && usual > 1 && frame.span.length() <= frame.budget + period / 2 &&
                             std::abs(change.shown.taken_ts() - period - ready) <= period / 2 &&
                             (change.after == nullptr || is_made_up_for(change.shown, 1, usual, period) ||
                              is_made_up_for(*change.before, -1, usual, period));
    return {has_drifted ? 0 : late, true};
  }

  /// Going that way from a picture, the first one that does not stay for the usual refreshes stays for fewer.
  bool is_made_up_for(const Buffer& from, std::ptrdiff_t step, std::int64_t usual,
                      std::int64_t period) const {
    constexpr std::ptrdiff_t furthest = 8;
    const std::vector<Buffer>& queue = surface_.queue;
    const Buffer* last = &from;
    for (std::ptrdiff_t at = last - queue.data() + step, seen = 0;
         at >= 0 && at < std::ssize(queue) && seen < furthest; at += step, ++seen) {
      const Buffer& next = queue[static_cast<std::size_t>(at)];
      if (next.discarded) continue;
      if (next.latch_ts == no_time || (step > 0 ? next : *last).follows_gap) break;
      const std::int64_t stay = refreshes_in(step * PictureChange::time_between(*last, next), period);
      if (stay != usual) return stay < usual;
      last = &next;
    }
    return false;
  }

  const Model& model_;
  const std::vector<Frame>& frames_;
  const Surface& surface_;
  std::string_view cut_;
  std::int64_t last_stride_ = 0;
};

/// Many phones latch a buffer before its fence has signalled (debug.sf.latch_unsignaled, and from Android 13
/// auto_latch_unsignaled). If the GPU then misses the refresh, it is the next latch that comes late.
void find_fence_delays(const RefreshRate& refresh, std::vector<Buffer>& queue) {
  const Buffer* later = nullptr;
  for (std::size_t at = queue.size(); at-- > 0;) {
    Buffer& buffer = queue[at];
    if (buffer.discarded) continue;
    const Buffer* next =
        std::exchange(later, buffer.follows_gap || buffer.latch_ts == no_time ? nullptr : &buffer);
    if (buffer.latch_ts == no_time || buffer.present_ts != no_time || buffer.ready_ts <= buffer.latch_ts)
      continue;
    const std::int64_t period = refresh.period(buffer.latch_ts);
    // The refresh comes less than a period after the latch, but the trace does not say how much less.
    const std::int64_t least = (buffer.ready_ts - buffer.latch_ts) / period;
    const Timestamp skipped = buffer.latch_ts + (least + 1) * period;
    const bool held_next_back =
        next != nullptr && refreshes_in(next->latch_ts - skipped, period) >= 1 &&
        (queue[at + 1].queue_ts < skipped - period / 8 || buffer.ready_ts > skipped - period / 3);
    // The thread that watches the fences may itself have been kept waiting, and then the next latch is on
    // time.
    const std::int64_t most =
        next == nullptr ? least : refreshes_in(next->taken_ts() - buffer.latch_ts - period, period);
    buffer.fence_delay = std::min(least + held_next_back, most) * period;
  }
}

/// With no latches, the rate is that at which the buffers were queued.
void measure_by_frames(const RefreshRate& refresh, const std::vector<Frame>& frames, Surface& surface) {
  const Buffer* before = nullptr;
  for (Buffer& buffer : surface.queue) {
    const Buffer* last = std::exchange(before, &buffer);
    if (last == nullptr || buffer.follows_gap || buffer.frame == none || last->frame == none ||
        buffer.queue_ts == no_time || last->queue_ts == no_time)
      continue;
    const Frame& frame = frames[buffer.frame];
    const std::int64_t period = refresh.period(buffer.queue_ts);
    const bool is_continuous =
        surface.draws_itself ? !frame.follows_idle
                             : frame.intended_ts - next_vsync_after(frames[last->frame], period) < period / 2;
    if (is_continuous && frame.intended_ts != no_time) buffer.interval = buffer.queue_ts - last->queue_ts;
  }
}

}  // namespace

void count_drops(const Model& m, const RefreshRate& refresh, const std::vector<Frame>& frames,
                 Surface& surface) {
  if (!surface.has_latches()) return measure_by_frames(refresh, frames, surface);
  find_fence_delays(refresh, surface.queue);
  DropCounter counter(m, frames, surface);
  std::vector<Buffer>& queue = surface.queue;
  const auto next_kept = [&](std::size_t at) {
    while (at < queue.size() && queue[at].discarded) ++at;
    return at;
  };
  const Buffer* before = nullptr;
  for (std::size_t first = 0, at = next_kept(0); at < queue.size(); first = at + 1, at = next_kept(first)) {
    Buffer& shown = queue[at];
    if (queue[first].follows_gap || shown.follows_gap) before = nullptr;
    const Buffer* last = std::exchange(before, shown.latch_ts == no_time ? nullptr : &shown);
    if (shown.latch_ts == no_time) continue;
    // A producer that outruns the display loses buffers all the time, and any of them may be the slow one.
    const auto length = [&](const Buffer& buffer) {
      return buffer.frame == none ? 0 : frames[buffer.frame].span.length();
    };
    const std::span<Buffer> waited = std::span(queue).subspan(first, at + 1 - first);
    Buffer& awaited = surface.draws_itself ? *std::ranges::max_element(waited, {}, length) : waited.front();
    const std::size_t later = next_kept(at + 1);
    const bool has_next =
        later < queue.size() && queue[later].latch_ts != no_time && !queue[later].follows_gap;
    // Across a change of rate, a refresh may have been of either length.
    const std::int64_t period =
        std::max(refresh.period(shown.latch_ts), last == nullptr ? 0 : refresh.period(last->latch_ts));
    const Judgement judgement =
        counter.judge({last, awaited, shown, has_next ? &queue[later] : nullptr, period});
    for (Buffer& buffer : waited) {
      if (judgement.dropped || &buffer != &awaited)
        buffer.dropped = &buffer == &awaited ? *judgement.dropped : 0;
    }
    if (last != nullptr && judgement.is_continuous) {
      shown.interval = PictureChange::time_between(*last, shown);
    } else if (last != nullptr && judgement.dropped > 0) {
      shown.interval = (*judgement.dropped + 1) * period;
    }
  }
  // Without the threads that draw it, a window's pause and its slow frame look alike.
  if (surface.draws_itself && surface.producer == none && !contains(surface.layer, "SurfaceView")) {
    for (Buffer& buffer : queue) buffer.dropped.reset();
  }
}

SurfaceStatistics statistics_of(const Surface& surface, Interval range) {
  SurfaceStatistics sums;
  if (surface.has_latches()) sums.discarded = 0;
  for (const Buffer& buffer : surface.queue) {
    const Timestamp ts = buffer.queue_ts != no_time ? buffer.queue_ts
                         : buffer.frame != none     ? buffer.ready_ts
                                                    : no_time;
    const bool is_placed =
        ts != no_time ? ts >= range.from && ts < range.to : buffer.frame != none && range.from == 0;
    // After a gap, what looks like a rise of the counter may be a fall.
    if (!is_placed || (buffer.follows_gap && buffer.slice == none && buffer.frame == none)) continue;
    sums.buffers += surface.gets_buffers;
    if (buffer.interval > 0) sums.intervals.push_back(buffer.interval);
    if (buffer.dropped) sums.dropped = sums.dropped.value_or(0) + *buffer.dropped;
    if (buffer.discarded) sums.discarded = sums.discarded.value_or(0) + 1;
  }
  std::ranges::sort(sums.intervals);
  const double seconds = std::reduce(sums.intervals.begin(), sums.intervals.end(), 0.0) / 1e9;
  if (sums.intervals.size() >= fewest_for_a_frame_rate)
    sums.fps = static_cast<double>(sums.intervals.size()) / seconds;
  return sums;
}

}  // namespace zonetrace::trace
