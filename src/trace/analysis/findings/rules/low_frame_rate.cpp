// A game or the like that is steadily slower than the screen, and not because it paces itself.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {

/// The cost is the time for which the screen showed no new picture.
Findings find_low_frame_rates(Inquiry& inquiry) {
  constexpr std::size_t fewest_for_a_rate = 20;

  Findings findings;
  for (const Surface& surface : inquiry.display.surfaces()) {
    if (!surface.draws_itself || !surface.fps || surface.upid == none || surface.frames.empty()) continue;
    const std::vector<Frame>& frames = inquiry.display.frames();
    const Interval span{frames[surface.frames.front()].span.from, frames[surface.frames.back()].span.to};
    const std::int64_t refresh = inquiry.display.refresh_period(span.from);
    const std::int32_t pid = inquiry.model.processes[surface.upid].pid;
    if (inquiry.is_unabridged()) {
      findings.push_back({.cost = inquiry.range().length(), .worst = {.span = span, .pid = pid}});
      continue;
    }
    if (!inquiry.is_in_focus(surface.upid) || !span.overlaps(inquiry.range()) ||
        surface.intervals.size() < fewest_for_a_rate || surface.steady_interval < refresh + refresh / 10)
      continue;
    const Bound bound = inquiry.display.bound_of(surface, inquiry.range());
    // Few games aim at more than 60 fps, whatever the screen can do, but none means to be held back by heat.
    const std::int64_t aim = bound.label == "heat" ? refresh : std::max(period_at_60_hertz, refresh);
    if (bound.label.empty() || bound.label == "pacing" || surface.steady_interval < aim + aim / 10) continue;
    std::int64_t stood_still = 0;
    for (const std::int64_t interval : surface.intervals) stood_still += interval - aim;
    const Diagnosis diagnosis = bound.label == "gpu"    ? Diagnosis::gpu
                                : bound.label == "heat" ? Diagnosis::throttled
                                                        : Diagnosis::own_work;
    for (SlowFrame& slow : inquiry.slow_frames) {
      if (slow.frame->upid == surface.upid && slow.verdict && slow.verdict->diagnosis == diagnosis)
        slow.is_taken = true;
    }
    findings.push_back(
        {.cost = std::clamp<std::int64_t>(stood_still, 0, inquiry.range().length()),
         .detail = fmt::format("{} ran at {:.1f} fps, and not by choice: {}",
                               inquiry.describe_process(surface.upid), *surface.fps, bound.detail),
         .command = fmt::format("zonetrace frames FILE --process {}", pid),
         .worst = {.span = span, .pid = pid},
         .diagnosis = diagnosis,
         .impact = Impact::felt_in_foreground});
    if (findings.size() == inquiry.most_of_a_kind()) break;
  }
  return findings;
}

}  // namespace zonetrace::trace
