// A callback runs on its thread's looper, so whatever else that thread does at the vsync makes it late.
#include "trace/analysis/android/display/drops.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"

namespace zonetrace::trace {
namespace {

/// How long after its vsync a thread may be woken for it.
constexpr std::int64_t vsync_delivery = 1'500'000;

/// The first time after `ts` that is a whole number of periods from `origin`.
Timestamp tick_after(Timestamp ts, Timestamp origin, std::int64_t period) {
  return ts < origin ? origin : origin + ((ts - origin) / period + 1) * period;
}

/// When the thread last waited for a message within `span`, which ends as a callback for `vsync` begins.
/// Empty if events are missing since then.
std::optional<Timestamp> busy_since(Explainer& explainer, Utid utid, Interval span, Timestamp vsync,
                                    std::int64_t period) {
  const Model& m = explainer.model();
  struct Rest {
    Interval span;
    bool outlasts_vsync;
  };
  std::vector<Rest> rests;
  explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
    const Reason& reason = explainer.reason(segment.reason);
    if (segment.slice != none || is_at_work(reason)) return;
    // A sleep outside all slices may be the looper's or a Thread.sleep(). The looper's would have ended at
    // the vsync. Without scheduler events, only a short stretch can be taken for one sleep.
    rests.push_back(
        {{segment.ts, part.to},
         reason.cause == Cause::unknown
             ? part.to > vsync + period / 3 && part.length() <= 4 * period
             : part.to > vsync + vsync_delivery && !delivers_vsync(thread_name(m, reason.other))});
  });
  std::int64_t poll = 0;
  for (; !rests.empty(); rests.pop_back()) {
    const auto [rest, outlasts_vsync] = rests.back();
    const bool is_brief = rest.length() < vsync_delivery && rest.to < vsync;
    // Equal sleeps before such a one are the same loop's.
    const bool is_poll = std::abs(rest.length() - poll) < poll / 8;
    if (!outlasts_vsync && !is_brief && !is_poll) break;
    if (outlasts_vsync) poll = rest.length();
  }
  const Timestamp since = rests.empty() ? span.from : rests.back().span.to;
  return m.gap_index.first_in({since - 1, span.to}) ? std::nullopt : std::optional(since);
}

Timestamp intended_start(Explainer& explainer, const RefreshRate& refresh, Utid utid, const Frame& frame,
                         const Frame& previous) {
  const Timestamp start = frame.span.from;
  const std::int64_t period = refresh.period(start);
  const Timestamp due = next_vsync_after(previous, period);
  if (start <= due + vsync_delivery) return start;
  // Far from the last callback, its phase no longer tells where the vsyncs are.
  constexpr std::int64_t most_periods = 15;
  const Timestamp by_phase =
      start - due > most_periods * period ? start : tick_after(start + vsync_delivery, due, period) - period;
  const auto since =
      busy_since(explainer, utid, {due, start}, refresh.last_app_vsync(start).value_or(by_phase), period);
  if (!since) return no_time;
  // Work that began later may have asked for the frame at any time.
  return *since <= due + vsync_delivery && *since < start - vsync_delivery ? due : start;
}

}  // namespace

bool delivers_vsync(std::string_view thread) {
  return thread == "app" || thread == "appSf" || thread == "sf" || thread.ends_with("EventThread");
}

Timestamp next_vsync_after(const Frame& frame, std::int64_t period) {
  return tick_after(frame.span.from + period / 8,
                    frame.intended_ts == no_time ? frame.span.from : frame.intended_ts, period);
}

void find_intended_starts(Explainer& explainer, const RefreshRate& refresh, std::vector<Frame>& frames) {
  const Model& m = explainer.model();
  std::vector<bool> draws(m.processes.size());
  for (const Frame& frame : frames) {
    if (frame.upid != none && frame.drew == true) draws[frame.upid] = true;
  }
  std::vector<const Frame*> last(m.threads.size());
  for (Frame& frame : frames) {
    frame.intended_ts = frame.span.from;
    if (frame.upid == none || !draws[frame.upid]) continue;
    const Utid utid =
        frame.slices.empty() ? m.processes[frame.upid].main_thread : worker_of(m, frame.slices.front());
    const Frame* previous = utid == none ? nullptr : std::exchange(last[utid], &frame);
    if (previous != nullptr) frame.intended_ts = intended_start(explainer, refresh, utid, frame, *previous);
    if (frame.clipped) frame.intended_ts = no_time;
    if (frame.timeline_rows.empty() || frame.intended_ts == no_time) continue;
    // The timeline knows the vsync, but a frame that is very late takes a later one.
    const Timestamp planned = m.frame_timeline[frame.timeline_rows.front()].expected_ts;
    if (planned != no_time && planned < frame.intended_ts + refresh.period(planned) / 2)
      frame.intended_ts = std::min(planned, frame.span.from);
  }
}

}  // namespace zonetrace::trace
