#include "trace/analysis/android/input/responses.hpp"

namespace zonetrace::trace {

InputResponses::InputResponses(const Display& display)
    : display_(display), latches_(display.frames().size(), no_time) {
  const std::vector<Frame>& frames = display.frames();
  for (std::uint32_t id = 0; id < frames.size(); ++id) {
    const Frame& frame = frames[id];
    latches_[id] = frame.latch_ts;
    if (frame.kind == Frame::Kind::buffer) own_frames_[frame.upid].push_back(id);
    if (frame.kind == Frame::Kind::view && !frame.slices.empty())
      callbacks_[worker_of(display.model(), frame.slices.front())].push_back(id);
  }
  // The timeline's start of a frame is its vsync, which may be long before its callback.
  for (auto& [utid, ids] : callbacks_)
    std::ranges::sort(ids, {}, [&](std::uint32_t id) { return frames[id].slices.front(); });
  for (const Surface& surface : display.surfaces()) {
    for (std::size_t next = surface.frames.size(); next-- > 1;) {
      const std::uint32_t id = surface.frames[next - 1];
      if (frames[id].discarded) latches_[id] = latches_[surface.frames[next]];
    }
  }
}

std::uint32_t InputResponses::frame_after(Upid upid, Utid utid, Interval handling) {
  const std::uint32_t view = view_frame_after(utid, handling);
  return view != none && display_.frames()[view].drew != false ? view : own_frame_after(upid, handling.to);
}

/// A callback handles input before it draws, so it shows what it handled itself. Any other event has to ask
/// for a callback, which comes at the next refresh that finds the thread free.
std::uint32_t InputResponses::view_frame_after(Utid utid, Interval handling) {
  const auto found = callbacks_.find(utid);
  if (found == callbacks_.end()) return none;
  const Frames& ids = found->second;
  const auto callback_of = [&](std::uint32_t id) {
    return reach_of_slice(display_.model(), display_.frames()[id].slices.front());
  };
  const auto next =
      std::ranges::partition_point(ids, [&](auto id) { return callback_of(id).from < handling.to; });
  if (next != ids.begin() && callback_of(next[-1]).to >= handling.to) return next[-1];
  if (next == ids.end()) return none;
  const std::int64_t most_idle = 2 * display_.refresh_period(handling.to);
  return was_kept_busy(utid, {handling.to, callback_of(*next).from}, most_idle) ? *next : none;
}

/// A click is handled by a message of its own after the event, and that may take any time.
bool InputResponses::was_kept_busy(Utid utid, Interval span, std::int64_t most_idle) {
  // By then Android says that the app is not responding.
  constexpr std::int64_t dispatch_timeout = 5'000'000'000;
  if (span.length() <= most_idle || span.length() > dispatch_timeout) return span.length() <= most_idle;
  Explainer& explainer = display_.explainer();
  std::int64_t idle = 0;
  for (const Share& share : explainer.explain(utid, {&span, 1})) {
    const Reason& reason = explainer.reason(share.reason);
    const bool is_at_rest = reason.cause == Cause::sleeping || reason.cause == Cause::unknown;
    if (is_at_rest && share.slice == none && reason.link == Link::waker) idle += share.dur;
  }
  return idle <= most_idle;
}

/// An engine reads its input when a frame begins.
std::uint32_t InputResponses::own_frame_after(Upid upid, Timestamp handled) const {
  const auto found = own_frames_.find(upid);
  if (found == own_frames_.end()) return none;
  const Frames& ids = found->second;
  const std::vector<Frame>& frames = display_.frames();
  const auto next =
      std::ranges::partition_point(ids, [&](auto id) { return frames[id].span.from < handled; });
  if (next == ids.end()) return none;
  const Frame& frame = frames[*next];
  const Timestamp free_from = next == ids.begin() ? handled : std::max(handled, frames[next[-1]].span.to);
  const std::int64_t most_idle = 2 * std::max(frame.budget, display_.refresh_period(handled));
  return frame.span.from - free_from <= most_idle ? *next : none;
}

}  // namespace zonetrace::trace
