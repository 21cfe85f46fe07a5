// A producer that draws by itself marks no start of a frame, so a frame lasts from one buffer to the next.
#include "trace/analysis/android/display/drops.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/results.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// A producer that never rests and is silent for longer has been paused.
constexpr std::int64_t longest_sleeping_stall = 250'000'000;

struct SteadyRate {
  std::int64_t interval = 0;
  /// Most of its intervals are near that.
  bool is_kept = false;
  /// It takes several of them to make up that rate.
  bool is_cadence = false;
};

/// The median interval or, for a cadence such as 3:2, the mean over the shortest cycle that repeats.
SteadyRate steady_rate(const std::vector<std::int64_t>& intervals, std::int64_t period) {
  constexpr std::size_t longest_cycle = 6;
  SteadyRate rate;
  std::vector<std::int64_t> sums = intervals;
  for (std::size_t cycle = 1; cycle <= longest_cycle && (cycle == 1 || 4 * cycle <= intervals.size());
       ++cycle) {
    std::vector<std::int64_t> sorted = sums;
    std::ranges::sort(sorted);
    const std::int64_t median = at_percentile(sorted, 50);
    const auto near =
        std::ranges::count_if(sums, [&](auto sum) { return std::abs(sum - median) <= period / 3; });
    const SteadyRate found{median / static_cast<std::int64_t>(cycle), 10 * near >= 6 * std::ssize(sums),
                           cycle > 1};
    if (100 * near >= 85 * std::ssize(sums)) return found;
    if (cycle == 1) rate = found;
    sums.pop_back();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += intervals[i + cycle];
  }
  return rate;
}

std::vector<std::int64_t> latch_intervals(const Surface& surface) {
  std::vector<std::int64_t> intervals;
  Timestamp last = no_time;
  for (const Buffer& buffer : surface.queue) {
    if (buffer.discarded) continue;
    if (last != no_time && buffer.latch_ts != no_time && !buffer.follows_gap)
      intervals.push_back(buffer.latch_ts - last);
    last = buffer.latch_ts;
  }
  return intervals;
}

/// No picture stays for less than a refresh, and most rates are the display's divided by a whole number.
std::int64_t fitted_to_display(std::int64_t interval, std::int64_t period) {
  const std::int64_t whole = std::max<std::int64_t>(refreshes_in(interval, period), 1) * period;
  return interval < period || std::abs(interval - whole) <= period / 10 ? whole : interval;
}

/// Whether the threads that feed the producer were at work for most of that time.
bool was_under_way(Explainer& explainer, Utid producer, std::span<const Utid> logic_threads, Interval span) {
  std::int64_t at_work = 0;
  for (const auto& [utid, load] : pipeline_load(explainer, producer, span, logic_threads))
    at_work += load.at_work;
  explainer.for_each_segment(producer, span, [&](const Segment& segment, Interval part) {
    if (segment.slice == none || is_at_work(explainer.reason(segment.reason))) return;
    const std::string_view name = explainer.base_names().of(segment.slice);
    if (contains(name, "ueueBuffer") || name.starts_with("eglSwapBuffers")) at_work += part.length();
  });
  return at_work >= span.length() / 10 * 6;
}

/// The end of the producer's longest rest.
Timestamp end_of_rest(Explainer& explainer, Utid producer, Interval span) {
  Interval longest{span.from, span.from};
  explainer.for_each_segment(producer, span, [&](const Segment& segment, Interval part) {
    if (!is_at_work(explainer.reason(segment.reason)) && part.length() > longest.length()) longest = part;
  });
  return longest.to;
}

/// A producer may change its rate, as a game does between its menu and its levels. So a long run of equal
/// intervals sets the budget, from its start until the next such run.
void set_budgets(std::span<Frame> frames, const RefreshRate& refresh, std::int64_t steady) {
  constexpr std::size_t shortest_run = 24;
  std::int64_t pace = steady;
  for (std::size_t first = 0; first < frames.size();) {
    const std::int64_t period = refresh.period(frames[first].span.to);
    const std::int64_t stride = refreshes_in(frames[first].span.length(), period);
    std::size_t end = first + 1;
    while (end < frames.size() && refreshes_in(frames[end].span.length(), period) == stride) ++end;
    if (end - first >= shortest_run) {
      const std::int64_t mean =
          (frames[end - 1].span.to - frames[first].span.from) / static_cast<std::int64_t>(end - first);
      pace = std::abs(mean - steady) <= period / 10 ? steady : mean;
    }
    for (; first < end; ++first)
      frames[first].budget = fitted_to_display(pace, refresh.period(frames[first].span.to));
  }
}

}  // namespace

bool draws_on_demand(std::string_view thread) {
  return thread.ends_with(".raster") || thread.ends_with(".gpu") || thread.starts_with("io.flutter") ||
         thread == "RenderThread" || thread == "CrGpuMain" || thread == "CompositorGpuTh" ||
         thread.starts_with("Chrome_InProcGp") || thread.starts_with("VizCompositor");
}

void add_buffer_frames(Explainer& explainer, const RefreshRate& refresh, std::span<const Utid> logic_threads,
                       Surface& surface, std::vector<Frame>& frames) {
  const Model& m = explainer.model();
  const std::size_t first = frames.size();
  std::vector<std::int64_t> intervals;
  Timestamp last = no_time;
  for (Buffer& buffer : surface.queue) {
    if (buffer.queue_ts == no_time || (buffer.slice == none && surface.producer != none)) {
      last = no_time;
      continue;
    }
    const Interval call = buffer.slice == none ? Interval{buffer.queue_ts, buffer.queue_ts}
                                               : known_part_of_slice(m, buffer.slice);
    const bool follows = last != no_time && last <= call.to && !m.gap_index.first_hiding_all({last, call.to});
    const bool ended = buffer.slice == none || m.slices.dur[buffer.slice].is_known();
    Frame frame{.kind = Frame::Kind::buffer,
                .span = {follows ? last : call.from, call.to},
                .ended = follows && ended,
                .clipped = !follows,
                .upid = surface.upid,
                .drew = true};
    if (buffer.slice != none) frame.slices = {buffer.slice};
    if (frame.ended) intervals.push_back(frame.span.length());
    last = ended ? call.to : no_time;
    buffer.frame = static_cast<std::uint32_t>(frames.size());
    frames.push_back(std::move(frame));
  }
  const std::span<Frame> own = std::span(frames).subspan(first);
  if (own.empty()) return;

  const std::int64_t period = refresh.period(own[own.size() / 2].span.to);
  SteadyRate rate{period};
  if (intervals.size() >= fewest_for_a_frame_rate) rate = steady_rate(intervals, period);
  const bool is_on_demand = draws_on_demand(thread_name(m, surface.producer));
  surface.queues_ahead =
      rate.is_cadence && !is_on_demand && 2 * *std::ranges::min_element(intervals) < period;
  const bool shows_no_rate = !rate.is_kept || rate.interval < period / 2;
  if (const auto shown = latch_intervals(surface);
      shows_no_rate && !is_on_demand && shown.size() >= fewest_for_a_frame_rate) {
    const SteadyRate on_screen = steady_rate(shown, period);
    surface.queues_ahead = on_screen.is_kept;
    if (on_screen.is_kept) rate = on_screen;
  }
  // Between pictures that come now and then, there is no rate to keep.
  if (rate.interval > long_pause || (is_on_demand && !rate.is_kept)) rate = {period};
  if (intervals.size() >= fewest_for_a_frame_rate)
    surface.steady_interval = fitted_to_display(rate.interval, period);
  set_budgets(own, refresh, rate.interval);

  for (Frame& frame : own) {
    if (!frame.ended) continue;
    frame.intended_ts = frame.span.from;
    const std::int64_t excess = frame.span.length() - frame.budget;
    if (excess <= refresh.period(frame.span.to) / 2) continue;
    if (rate.is_kept && !is_on_demand && excess <= longest_sleeping_stall) continue;
    const Utid producer = frame.slices.empty() ? none : worker_of(m, frame.slices.front());
    const bool is_in_gap = producer != none && m.gap_index.first_in(frame.span);
    if (!is_in_gap && producer != none && was_under_way(explainer, producer, logic_threads, frame.span))
      continue;
    // Without scheduler events, a short rest and a slow frame look alike.
    if (is_in_gap || (producer != none && m.sched.ts.empty() && excess <= long_pause)) {
      frame.ended = false;
      frame.clipped = true;
      frame.intended_ts = no_time;
    } else {
      frame.follows_idle = true;
      const Timestamp began = producer == none ? frame.span.to : m.slices.ts[frame.slices.front()];
      frame.intended_ts = frame.span.from =
          producer == none ? began : end_of_rest(explainer, producer, {frame.span.from, began});
    }
  }
}

}  // namespace zonetrace::trace
