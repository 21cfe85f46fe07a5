#include "trace/analysis/android/display/frame_paths.hpp"

#include "trace/analysis/android/display/drops.hpp"

namespace zonetrace::trace {
namespace {

/// Builds a path from front to back.
struct PathBuilder {
  Timestamp reached;
  FramePath path;

  void work_until(Timestamp ts, Utid utid, RowId slice = none) {
    if (ts > reached && utid != none)
      path.work.parts.push_back({slice, utid, {std::exchange(reached, ts), ts}});
  }
  void wait_until(Timestamp ts, Utid busy) {
    if (ts <= reached) return;
    if (ts - reached > path.behind) path.busy_thread = busy;
    path.behind += ts - std::exchange(reached, ts);
  }
};

/// When that thread was done with its part of the frame.
Timestamp end_on_thread(const Model& m, const Frame* frame, Utid utid) {
  Timestamp end = no_time;
  if (frame == nullptr) return end;
  for (const RowId slice : frame->slices) {
    if (worker_of(m, slice) == utid && m.slices.dur[slice].is_known()) end = reach_of_slice(m, slice).to;
  }
  return end;
}

/// When the render thread went idle before its draw of the next frame, which the UI thread began at a later
/// vsync. The end of `span` if no such draw began within it.
Timestamp end_of_draw(Explainer& explainer, Utid ui, Utid render, Interval span) {
  const auto first_sleep = [&](Utid utid, Timestamp until_after, auto is_waker) {
    std::optional<Interval> found;
    explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
      const Reason& reason = explainer.reason(segment.reason);
      if (!found && part.to > until_after && part.to < span.to && !is_at_work(reason) &&
          is_waker(reason.awaited()))
        found = part;
    });
    return found;
  };
  if (ui == none || render == none || span.length() == 0) return span.to;
  const auto for_vsync = first_sleep(
      ui, span.from, [&](Utid waker) { return delivers_vsync(thread_name(explainer.model(), waker)); });
  if (!for_vsync) return span.to;
  const auto idle = first_sleep(render, for_vsync->to, [&](Utid waker) { return waker == ui; });
  return idle ? idle->from : span.to;
}

}  // namespace

std::int64_t FramePath::length() const {
  std::int64_t sum = 0;
  for (const Subject& part : work.parts) sum += part.span.length();
  return sum;
}

FramePaths::FramePaths(Explainer& explainer)
    : explainer_(explainer), threads_(find_frame_threads(explainer.model())) {}

FramePath FramePaths::of(const Frame& frame, const Frame* previous) const {
  if (frame.kind == Frame::Kind::view)
    return frame.slices.empty() ? by_activity(frame, previous) : by_markers(frame, previous);
  if (frame.slices.empty()) return {};
  if (frame.kind == Frame::Kind::buffer) return of_buffer(frame);
  return {{{{frame.slices.front(), worker_of(explainer_.model(), frame.slices.front()), frame.span}}}};
}

/// The diagnostician follows wakers, but Flutter's threads wake each other by a timer that expires at once
/// (fml/platform/android/message_loop_android.cc). So a logic thread that was at work as the producer's rest
/// ended stands for its waker, and likewise the main thread before that. Until then, all were waiting for the
/// vsync.
FramePath FramePaths::of_buffer(const Frame& frame) const {
  constexpr std::int64_t wake_up_delay = 500'000;
  const Utid producer = worker_of(explainer_.model(), frame.slices.front());
  std::vector<Interval> rests;
  explainer_.for_each_segment(producer, frame.span, [&](const Segment& segment, Interval part) {
    const Reason& reason = explainer_.reason(segment.reason);
    if (segment.slice == none && reason.cause == Cause::sleeping && reason.awaited() == none)
      rests.push_back(part);
  });
  const auto waker_among = [&](std::span<const Utid> threads, Interval rest) -> std::optional<Subject> {
    for (const Utid utid : threads) {
      const Interval extent = working_extent(explainer_, utid, rest);
      if (utid != producer && extent.length() > 0 && extent.to >= rest.to - wake_up_delay)
        return Subject{none, utid, {extent.from, rest.to}};
    }
    return std::nullopt;
  };
  PathBuilder builder{frame.span.from, {{.is_pipeline = true}}};
  for (const Interval rest : rests) {
    const auto logic = waker_among(logic_threads(frame.upid), rest);
    if (!logic) continue;
    const auto ui = waker_among(threads_[frame.upid].ui, {rest.from, logic->span.from});
    builder.work_until(rest.from, producer);
    builder.reached = ui.value_or(*logic).span.from;
    if (ui) builder.work_until(ui->span.to, ui->utid);
    builder.work_until(rest.to, logic->utid);
  }
  builder.work_until(frame.span.to, producer);
  return std::move(builder.path);
}

FramePath FramePaths::by_markers(const Frame& frame, const Frame* previous) const {
  const Model& m = explainer_.model();
  const auto span_of = [&](RowId slice) { return reach_of_slice(m, slice).within({0, frame.span.to}); };
  const RowId callback = frame.slices.front();
  const Utid ui = worker_of(m, callback);
  const Interval on_ui = span_of(callback);
  PathBuilder builder{frame.intended_ts == no_time ? on_ui.from : std::min(frame.intended_ts, on_ui.from)};
  builder.wait_until(std::min(end_on_thread(m, previous, ui), on_ui.from), ui);
  builder.work_until(on_ui.from, ui);
  for (const RowId draw : std::span(frame.slices).subspan(1)) {
    const Utid render = worker_of(m, draw);
    const Interval on_render = span_of(draw);
    // The UI thread sleeps from when it posts the draw until the render thread has taken it over.
    const Interval until_draw{builder.reached, std::min(on_render.from, on_ui.to)};
    const Timestamp busy_until = std::min(end_on_thread(m, previous, render), on_render.from);
    constexpr std::int64_t back_to_back = 500'000;
    if (m.sched.ts.empty() && on_render.from - busy_until < back_to_back)
      builder.wait_until(busy_until, render);
    if (until_draw.length() > 0) builder.work_until(asleep_since(explainer_, ui, until_draw), ui, callback);
    builder.wait_until(busy_until, render);
    builder.work_until(on_render.to, render, draw);
  }
  // What the UI thread does after the last draw makes the frame longer, but not later.
  if (!frame.has_drops() || frame.slices.size() == 1) builder.work_until(on_ui.to, ui, callback);
  return std::move(builder.path);
}

FramePath FramePaths::by_activity(const Frame& frame, const Frame* previous) const {
  if (frame.upid == none) return {};
  const Utid render = threads_[frame.upid].render;
  PathBuilder builder{frame.intended_ts == no_time ? frame.span.from : frame.intended_ts};
  // Frames overlap a little as a rule, the GPU's part of one with the start of the next.
  const bool is_behind = previous != nullptr && previous->span.to < frame.span.to &&
                         previous->span.to - builder.reached > period_at_60_hertz / 3;
  if (is_behind) builder.wait_until(previous->span.to, none);
  const Interval span{builder.reached, frame.span.to};
  Utid ui = none;
  std::int64_t most = -1;
  for (const Utid utid : threads_[frame.upid].ui) {
    const std::int64_t at_work = pipeline_load(explainer_, utid, span)[utid].at_work;
    if (at_work > most) std::tie(ui, most) = std::pair(utid, at_work);
  }
  // Once the render thread has begun, the UI thread's work is for the next frame.
  const Interval on_render = working_extent(explainer_, render, span);
  builder.work_until(on_render.length() > 0 ? on_render.from : span.to, ui);
  // While the GPU is at a frame, both threads go on to the next.
  const Interval since_start{std::max(on_render.from, frame.span.from + 1'000'000), on_render.to};
  builder.work_until(end_of_draw(explainer_, ui, render, since_start), render);
  return std::move(builder.path);
}

}  // namespace zonetrace::trace
