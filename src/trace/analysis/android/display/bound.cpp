// What sets a surface's rate is the stage that has no time to spare. If none is that busy, it paces itself.
#include <fmt/core.h>

#include <cmath>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/android/display.hpp"
#include "trace/analysis/android/display/thread_activity.hpp"
#include "trace/analysis/results.hpp"

namespace zonetrace::trace {
namespace {

/// An even sample of its frames. If a quarter of them are slower than the rest, as after heating up, of
/// those.
std::vector<const Frame*> frames_that_set_the_rate(const Display& display, const Surface& surface,
                                                   Interval range) {
  // Intervals are whole refreshes, so only a run of them shows the rate.
  constexpr std::size_t run_size = 6;
  constexpr std::size_t most_runs = 10;
  struct Run {
    std::vector<const Frame*> frames;
    std::int64_t dur = 0;

    std::int64_t mean() const { return dur / std::ssize(frames); }
  };
  std::vector<Run> runs;
  for (const std::uint32_t id : surface.frames) {
    const Frame& frame = display.frames()[id];
    if (!frame.ended || frame.follows_idle || frame.slices.empty() || !frame.span.overlaps(range)) continue;
    if (runs.empty() || runs.back().frames.size() == run_size) runs.emplace_back();
    runs.back().frames.push_back(&frame);
    runs.back().dur += frame.span.length();
  }
  if (runs.empty()) return {};
  std::ranges::stable_sort(runs, {}, &Run::mean);
  const std::int64_t brisk =
      std::max(at_percentile(runs, 25).mean(), display.refresh_period(runs.front().frames.front()->span.to));
  const auto slow = std::ranges::upper_bound(runs, brisk + brisk / 6, {}, &Run::mean);
  if (4 * (runs.end() - slow) >= std::ssize(runs)) runs.erase(runs.begin(), slow);
  std::vector<const Frame*> sample;
  for (std::size_t i = 0, count = std::min(runs.size(), most_runs); i < count; ++i)
    std::ranges::copy(runs[(2 * i + 1) * runs.size() / (2 * count)].frames, std::back_inserter(sample));
  return sample;
}

}  // namespace

Bound Display::bound_of(const Surface& surface, Interval range) {
  if (!surface.draws_itself || surface.producer == none || !surface.steady_interval) return {};
  const std::vector<const Frame*> sample = frames_that_set_the_rate(*this, surface, range);
  if (sample.empty()) return {};
  std::int64_t total = 0;
  std::int64_t on_gpu = 0;
  std::map<Utid, std::int64_t> on_cpu;
  std::map<Diagnosis, std::int64_t> costs;
  for (const Frame* frame : sample) {
    total += frame->span.length();
    if (const Frame* previous = previous_of(*frame); previous != nullptr && frame->ready_ts != no_time)
      on_gpu +=
          Interval{std::max({frame->queue_ts, frame->free_ts, previous->ready_ts}), frame->ready_ts}.length();
    for (const auto& [utid, load] :
         pipeline_load(explainer_, surface.producer, frame->span, paths_.logic_threads(surface.upid)))
      on_cpu[utid] += load.on_cpu;
    for (const Verdict& verdict : diagnostician_.verdicts(work_of(*frame)))
      costs[verdict.diagnosis] += verdict.cost;
  }
  const auto [busiest, busy] =
      *std::ranges::max_element(on_cpu, {}, [](const auto& entry) { return entry.second; });
  const auto each = [&](std::int64_t sum) { return text::format_duration(sum / std::ssize(sample)); };
  const auto is_saturated = [&](std::int64_t sum) { return sum >= total / 100 * 85; };
  const std::string thread =
      fmt::format("{} is busy for {} of each {}", describe_thread(model(), busiest), each(busy), each(total));
  const std::int64_t period = refresh_period(sample.front()->span.to);
  const bool keeps_up = surface.fps && std::abs(*surface.fps * static_cast<double>(period) / 1e9 - 1) < 0.03;

  if (!keeps_up && is_saturated(on_gpu) && on_gpu >= busy)
    return {"gpu", none, fmt::format("the GPU needs {} of each {}", each(on_gpu), each(total))};
  if (busy == 0)
    return {.detail = "the trace has no scheduler events for its threads; record with 'atrace sched'"};
  if (keeps_up) return {"pacing", none, "it keeps up with the display; " + thread};
  // A frame that misses its refresh waits for the next, so a throttled thread need not be busy all the time.
  if (costs[Diagnosis::throttled] >= total / 10 &&
      (is_saturated(busy) || (busy > period * std::ssize(sample) && surface.dropped > 0)))
    return {"heat", busiest, thread + ", under a lowered ceiling of its clock"};
  if (is_saturated(busy)) return {"cpu", busiest, thread};
  // Where no fences are traced, the GPU shows as the producer's wait for it.
  if (on_gpu == 0 && costs[Diagnosis::gpu] >= total / 4)
    return {"gpu", none,
            fmt::format("{} waits for the GPU for {} of each {}", describe_thread(model(), surface.producer),
                        each(costs[Diagnosis::gpu]), each(total))};
  // Frames that take a little too long fall to the next divisor of the display's rate, and so seem to rest.
  const bool falls_short = total / std::ssize(sample) > *surface.steady_interval + period / 2;
  if (falls_short && std::max(busy, on_gpu) > *surface.steady_interval * std::ssize(sample)) {
    return busy >= on_gpu
               ? Bound{"cpu", busiest, thread}
               : Bound{"gpu", none, fmt::format("the GPU needs {} of each {}", each(on_gpu), each(total))};
  }
  return {"pacing", none, "no stage is short of time; " + thread};
}

}  // namespace zonetrace::trace
