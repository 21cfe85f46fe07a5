// The diagnostician explains the time on threads. These rules are for what a frame met outside them.
#include <fmt/core.h>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/display/drops.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/device/gpu_activity.hpp"
#include "trace/analysis/results.hpp"

namespace zonetrace::trace {
namespace {

/// SurfaceFlinger's scheduling, the display, its deadlines on the CPU and the GPU, and its own stuffing.
constexpr std::uint32_t compositor_jank = 2 | 8 | 16 | 32 | 512;
constexpr std::uint32_t app_jank = 64;
constexpr std::uint32_t stuffing_jank = 128;

/// The GPU cannot begin on a frame until it has finished the last, and the display has let go of the buffer.
Timestamp gpu_free_at(const Frame& frame, const Frame* previous) {
  return std::min(std::max(frame.free_ts, previous == nullptr ? no_time : previous->ready_ts),
                  frame.ready_ts);
}

/// The time from when the GPU could begin on a frame until it had finished; 0 if unknown.
std::int64_t gpu_time_of(const Frame& frame, const Frame* previous, const FramePath& path) {
  Timestamp submitted = frame.queue_ts;
  if (submitted == no_time && !path.work.parts.empty()) submitted = path.work.parts.back().span.to;
  if (frame.ready_ts == no_time || submitted == no_time) return 0;
  return Interval{std::max(submitted, gpu_free_at(frame, previous)), frame.ready_ts}.length();
}

/// The drops for which the buffer was there to be taken.
std::int64_t drops_while_ready(const Frame& frame, const Frame* previous, std::int64_t period) {
  const Timestamp ready = std::max(frame.queue_ts, frame.ready_ts);
  if (!frame.has_drops() || ready == no_time || frame.replaced_ts == no_time) return 0;
  const std::int64_t drops = frame.dropped.value_or(0);
  // The compositor looks at its queues a little before it latches.
  Timestamp first_missed = frame.replaced_ts - drops * period - period / 8;
  if (frame.deadline) {
    first_missed = *frame.deadline;
    if (previous != nullptr && previous->latch_ts != no_time)
      first_missed = std::max(first_missed, previous->latch_ts + period - period / 8);
    // A frame that began late has a deadline of a later vsync.
    if (frame.span.from - frame.intended_ts > period / 2)
      first_missed = std::min(first_missed, frame.intended_ts + period);
  }
  // A deadline may be a later vsync's, but the buffer cannot have missed more refreshes than it waited for.
  const std::int64_t waited =
      Interval{ready, std::max(frame.replaced_ts, frame.present_ts)}.length() / period + 1;
  return std::clamp<std::int64_t>(ready <= first_missed ? drops : drops - 1 - (ready - first_missed) / period,
                                  0, waited);
}

std::optional<Verdict> compositor_verdict(const Frame& frame, const Frame* previous, std::int64_t period) {
  const bool is_blamed = (frame.jank_type & compositor_jank) != 0 && (frame.jank_type & app_jank) == 0;
  const std::int64_t drops = drops_while_ready(frame, previous, period);
  if (frame.has_drops() ? 2 * drops <= frame.dropped : !is_blamed || frame.missed == true)
    return std::nullopt;
  const Timestamp ready = std::max(frame.queue_ts, frame.ready_ts);
  const Interval wait{ready, frame.present_ts != no_time ? frame.present_ts : frame.replaced_ts};
  if (ready == no_time || wait.length() == 0)
    return Verdict{Diagnosis::compositor, period, "the frame was ready in time, and SurfaceFlinger was late"};
  // The compositor passes over a buffer whose fence has not signalled.
  if (frame.ready_ts == no_time && !is_blamed) {
    return Verdict{
        .cost = drops * period,
        .evidence = fmt::format("the buffer was queued in time but waited {} to be latched, and the trace "
                                "has no fence to say whether for the GPU or for SurfaceFlinger",
                                text::format_duration(wait.length())),
        .worst = wait};
  }
  return Verdict{.diagnosis = Diagnosis::compositor,
                 .cost = std::max<std::int64_t>(drops, 1) * period,
                 .evidence = fmt::format("the buffer was ready in time, but SurfaceFlinger took {} to {} it",
                                         text::format_duration(wait.length()),
                                         frame.present_ts > frame.latch_ts ? "show" : "latch"),
                 .worst = wait};
}

Verdict gpu_verdict(const Frame& frame, std::int64_t gpu_time, std::int64_t usual, const GpuActivity& gpu) {
  const Interval on_gpu{frame.ready_ts - gpu_time, frame.ready_ts};
  return {.diagnosis = Diagnosis::gpu,
          .cost = gpu_time - usual,
          .evidence = fmt::format("the GPU needed {} to finish it after it was queued{}{}",
                                  text::format_duration(gpu_time),
                                  usual > 0 ? ", against the usual " + text::format_duration(usual) : "",
                                  gpu.evidence(on_gpu, frame.upid)),
          .utid = frame.producer,
          .worst = on_gpu};
}

Verdict queued_behind(const Model& m, const Frame& slow, std::int64_t wait, Utid busy) {
  return {.diagnosis = Diagnosis::previous_frame,
          .cost = wait,
          .evidence = fmt::format("it waited {} behind the frame at {}{}", text::format_duration(wait),
                                  text::format_timestamp(slow.span.from),
                                  busy == none ? "" : ", which still had " + describe_thread(m, busy)),
          .utid = busy};
}

bool waits_for_vsync(const Model& m, const Verdict& verdict) {
  return verdict.diagnosis == Diagnosis::other_thread && delivers_vsync(thread_name(m, verdict.culprit)) &&
         m.process_of(verdict.culprit) != m.process_of(verdict.utid);
}

/// From Android 12 a buffer comes back in a call to the app's binder pool, which then wakes the render thread
/// (BLASTBufferQueue.cpp, releaseBufferCallback).
bool waits_for_release(const Model& m, const Verdict& verdict) {
  const std::string_view waker = thread_name(m, verdict.culprit);
  return verdict.diagnosis == Diagnosis::other_thread && thread_name(m, verdict.utid) == "RenderThread" &&
         (waker.starts_with("binder:") || waker.starts_with("Binder:")) &&
         m.process_of(verdict.culprit) == m.process_of(verdict.utid);
}

}  // namespace

const Frame* Display::previous_of(const Frame& frame) const {
  return frame.previous == none ? nullptr : &frames_[frame.previous];
}

Work Display::work_of(const Frame& frame) const { return paths_.of(frame, previous_of(frame)).work; }

const Display::Usual& Display::usual_for(const Frame& frame) {
  const auto [entry, is_new] = usual_.try_emplace(group_of(frame));
  Usual& usual = entry->second;
  if (!is_new) return usual;
  if (on_time_.empty()) {
    for (const Frame& other : frames_) {
      if (other.counts() && !other.needs_diagnosis() && !other.follows_idle)
        on_time_[group_of(other)].push_back(&other);
    }
  }
  constexpr std::size_t most = 48;
  const std::vector<const Frame*>& all = on_time_[entry->first];
  std::vector<Work> works;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> gpu_times;
  for (std::size_t i = 0, count = std::min(all.size(), most); i < count; ++i) {
    const Frame& other = *all[i * all.size() / count];
    FramePath path = paths_.of(other, previous_of(other));
    lengths.push_back(path.length());
    gpu_times.push_back(gpu_time_of(other, previous_of(other), path));
    works.push_back(std::move(path.work));
  }
  if (works.empty()) return usual;
  std::ranges::sort(lengths);
  std::ranges::sort(gpu_times);
  return usual = {diagnostician_.typical_of(works), at_percentile(lengths, 50), at_percentile(gpu_times, 50)};
}

std::optional<Verdict> Display::compositor_stall(const Frame& frame) {
  if (compositor_thread_ == none || !frame.has_drops() || frame.replaced_ts == no_time) return std::nullopt;
  const std::int64_t period = refresh_period(frame.replaced_ts);
  const std::int64_t lost = frame.dropped.value_or(0) * period;
  // The longest stretch since the last latch in which it never waited for a message.
  Interval run{no_time, no_time};
  Interval longest;
  const Interval since_latch{frame.replaced_ts - lost - period, frame.replaced_ts};
  explainer_.for_each_segment(compositor_thread_, since_latch, [&](const Segment& segment, Interval part) {
    if (segment.slice == none && !is_at_work(explainer_.reason(segment.reason))) return;
    run = {run.to == part.from ? run.from : part.from, part.to};
    if (run.length() > longest.length()) longest = run;
  });
  if (longest.length() < lost - period / 2) return std::nullopt;
  Verdict verdict = diagnostician_.verdict({{{none, compositor_thread_, longest}}});
  verdict.evidence = fmt::format("SurfaceFlinger was busy for {}: {}",
                                 text::format_duration(longest.length()), verdict.evidence);
  verdict.diagnosis = Diagnosis::compositor;
  verdict.cost = lost;
  return verdict;
}

Verdict Display::verdict_on_threads(const Frame& frame, const FramePath& path, std::int64_t allowed) {
  if (path.work.parts.empty()) return Verdict{.evidence = "the trace does not show the threads that drew it"};
  const Usual& usual = usual_for(frame);
  Verdict verdict = diagnostician_.verdict(path.work, usual.typical, allowed);
  if (frame.slices.empty() && waits_for_release(model(), verdict)) {
    verdict.diagnosis = Diagnosis::buffer_wait;
    verdict.evidence = fmt::format(
        "{} waited {} for {}, most likely to get a buffer back", describe_thread(model(), verdict.utid),
        text::format_duration(verdict.worst.length()), describe_thread(model(), verdict.culprit));
  }
  // Frames that are too slow by themselves also get their buffers back late, so that wait is only an effect.
  // So is a wait for the next vsync, after one was missed.
  if ((verdict.diagnosis == Diagnosis::buffer_wait && path.length() - verdict.cost > allowed) ||
      waits_for_vsync(model(), verdict)) {
    const std::vector<Verdict> all = diagnostician_.verdicts(path.work, usual.typical, allowed);
    if (all.size() > 1 && all[1].cost > allowed / 4) verdict = all[1];
  }
  // A callback's own slice shows nothing of what kept it from starting.
  const std::int64_t delay = frame.intended_ts == no_time ? 0 : frame.span.from - frame.intended_ts;
  if (verdict.worst.length() > 0 && verdict.worst.from < frame.span.from && delay > allowed / 2)
    verdict.evidence += "; the frame began " + text::format_duration(delay) + " late";
  return verdict;
}

std::optional<Verdict> Display::verdict(const Frame& frame) {
  if (!frame.needs_diagnosis()) return std::nullopt;
  const Frame* previous = previous_of(frame);
  const std::int64_t period = refresh_period(frame.span.to);
  if (auto late = compositor_verdict(frame, previous, period)) return compositor_stall(frame).value_or(*late);

  const FramePath path = paths_.of(frame, previous);
  const Usual& usual = usual_for(frame);
  // A late start takes from the budget of the timeline, but the frame's own work had the whole of it.
  const std::int64_t allowed = frame.deadline ? std::max(frame.budget, period) : frame.budget;
  const std::int64_t gpu_time = gpu_time_of(frame, previous, path);
  // Without the timeline the GPU is no part of a frame's length, so it matters only if it overran.
  const bool gpu_counts =
      frame.has_drops() || !frame.timeline_rows.empty() || gpu_time - usual.gpu_time > allowed / 2;
  const std::int64_t gpu_excess = gpu_counts ? gpu_time - usual.gpu_time : 0;
  const std::int64_t thread_excess = path.length() - (usual.typical ? usual.length : allowed / 2);

  std::int64_t behind = path.behind;
  if (gpu_counts && previous != nullptr && frame.queue_ts != no_time)
    behind += Interval{frame.queue_ts, gpu_free_at(frame, previous)}.length();
  const bool fits_by_itself = path.length() + (gpu_counts ? gpu_time : 0) <=
                              std::max(allowed, usual.length + usual.gpu_time + period / 8);
  if (previous != nullptr && fits_by_itself && behind > std::max(thread_excess + gpu_excess, period / 16))
    return compositor_stall(frame).value_or(queued_behind(model(), *previous, behind, path.busy_thread));

  const Verdict on_threads = verdict_on_threads(frame, path, allowed);
  const bool only_waited =
      on_threads.diagnosis == Diagnosis::buffer_wait || on_threads.diagnosis == Diagnosis::gpu;
  // Without markers, a full queue shows only as short waits here and there, and as time on the GPU.
  const bool is_stuffed =
      frame.slices.empty() && (frame.jank_type & stuffing_jank) != 0 && !frame.has_drops();
  if (is_stuffed && previous != nullptr && gpu_excess <= allowed / 2 &&
      (only_waited || gpu_excess > thread_excess || waits_for_vsync(model(), on_threads) ||
       on_threads.cost < allowed / 4))
    return queued_behind(model(), *previous,
                         std::max<std::int64_t>(frame.span.length() - path.length(), on_threads.cost), none);
  if (only_waited ? gpu_excess > allowed / 2 : gpu_excess > std::max(thread_excess, period / 8))
    return gpu_verdict(frame, gpu_time, usual.gpu_time, diagnostician_.gpu());
  const bool is_as_usual = usual.typical && thread_excess < period / 4;
  if (on_threads.diagnosis == Diagnosis::buffer_wait || is_as_usual) {
    if (auto stall = compositor_stall(frame)) return stall;
  }
  if (only_waited && previous != nullptr && !frame.has_drops() && behind > on_threads.cost)
    return queued_behind(model(), *previous, behind, path.busy_thread);
  // Buffers and the GPU stay taken for a frame or two after one that was held up.
  const Frame* slow = previous == nullptr || previous->has_drops() ? previous : previous_of(*previous);
  // A game that paces itself then waits for its next turn, once the buffers that it had ahead are used up.
  const bool may_be_pacing =
      frame.kind == Frame::Kind::buffer && on_threads.cost <= frame.budget &&
      (on_threads.diagnosis == Diagnosis::timed_sleep || on_threads.diagnosis == Diagnosis::other_thread);
  if (may_be_pacing && slow != nullptr && !slow->has_drops()) slow = previous_of(*slow);
  if ((only_waited || may_be_pacing) && slow != nullptr && slow->has_drops() && !frame.has_drops())
    return queued_behind(model(), *slow, on_threads.cost, none);
  if (usual.typical && frame.missed == false && thread_excess < period / 50 && !only_waited &&
      frame.kind == Frame::Kind::view)
    return Verdict{.evidence = "it took no longer than usual, and the trace does not show why it came late"};
  if (is_as_usual && frame.slices.empty() && frame.discarded && !only_waited)
    return Verdict{
        .evidence =
            "its threads took no longer than usual, and the trace does not show why it was discarded"};
  if (waits_for_vsync(model(), on_threads)) {
    return Verdict{
        .cost = on_threads.cost,
        .evidence = fmt::format("it waited {} longer than usual for a vsync, and the trace does not show why",
                                text::format_duration(on_threads.cost)),
        .worst = on_threads.worst};
  }
  return on_threads;
}

}  // namespace zonetrace::trace
