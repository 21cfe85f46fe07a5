// Frames that were dropped, or went over their budget. A process has a finding for each main cause.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"
#include "trace/model/words.hpp"

namespace zonetrace::trace {
namespace {

/// What can be mended whether or not a frame has dropped for it yet.
bool is_plain_fault(Diagnosis diagnosis) {
  using enum Diagnosis;
  return diagnosis == timed_sleep || diagnosis == lock || diagnosis == binder || diagnosis == disk ||
         diagnosis == gc;
}

struct ProcessFrames {
  FrameTally all;
  /// Those that an earlier finding tells of, and the others.
  FrameTally taken;
  std::map<Diagnosis, FrameTally> by_cause;
  /// The trace follows some of its frames to the screen.
  bool is_followed = false;
};
using CauseOfFrames = std::pair<Diagnosis, FrameTally>;

/// It ends where the words on the worst frame begin.
std::string what_was_seen(const FrameTally& all, const FrameTally& cause, bool is_first_cause) {
  const std::string_view worst = cause.slow == 1 || cause.dropped == 1 ? "the frame at" : "the worst, at";
  const bool is_known = cause.worst->verdict.value_or(Verdict()).diagnosis != Diagnosis::unknown;
  if (cause.dropped == 0) {
    return fmt::format("had {} over a budget of {}{}{}. In {}", text::format_count(cause.slow, "frame"),
                       text::format_duration(cause.worst->frame->budget),
                       cause.slow > 1 && is_known ? ", for one cause" : "",
                       cause.uncertain > 0 ? "" : ", though none was dropped", worst);
  }
  if (!is_first_cause)
    return fmt::format("dropped {} for another cause. In {}", text::format_count(cause.dropped, "more frame"),
                       worst);
  std::string share = cause.dropped > 1 && is_known ? " for one cause" : "";
  if (cause.dropped < all.dropped) {
    share = cause.dropped == 1 ? " for different reasons"
                               : fmt::format(", {} of them for {}", text::format_count(cause.dropped),
                                             is_known ? "one cause" : "a cause that the trace does not show");
  }
  return fmt::format("{}{}. In {}", all.in_words(), share, worst);
}

Finding frames_finding(const Inquiry& inquiry, Upid upid, const ProcessFrames& frames,
                       const CauseOfFrames& cause, bool is_first_cause) {
  const auto& [diagnosis, tally] = cause;
  const Frame& worst = *tally.worst->frame;
  const std::int32_t pid = inquiry.model.processes[upid].pid;
  Finding finding{
      .cost = tally.cost,
      .detail = fmt::format("{} {} {}, {}", inquiry.describe_process(upid),
                            what_was_seen(frames.all, tally, is_first_cause),
                            text::format_timestamp(worst.span.from),
                            inquiry.evidence_about(upid, tally.worst->verdict.value_or(Verdict()))),
      .command = fmt::format("zonetrace frames FILE --process {}", pid),
      .worst = {.span = worst.span,
                .frame = static_cast<RowId>(&worst - inquiry.display.frames().data()),
                .pid = pid},
      .diagnosis = diagnosis,
      .advice = std::string(advice_for(tally.worst->verdict.value_or(Verdict()))),
      .impact = tally.felt() > 0 ? inquiry.impact_if_felt(upid) : Impact::delay};
  if (!frames.is_followed && worst.kind != Frame::Kind::zone)
    finding.advice +=
        " To see which frames were dropped, record SurfaceFlinger too (gfx, or the frame timeline).";
  return finding;
}

void add_process(const Inquiry& inquiry, Upid upid, const ProcessFrames& frames, Findings& findings) {
  std::vector<CauseOfFrames> causes(frames.by_cause.begin(), frames.by_cause.end());
  std::ranges::stable_sort(causes, std::greater(), [](const CauseOfFrames& cause) {
    return std::tuple(cause.second.dropped, cause.first != Diagnosis::unknown, cause.second.felt() > 0,
                      cause.second.cost);
  });
  const bool in_focus = inquiry.is_in_focus(upid);
  const std::size_t first = findings.size();
  const std::int64_t untold = frames.all.felt() - frames.taken.felt();
  // Beside a finding about the whole device, a stray frame of another cause is no news.
  if (untold < frames.all.felt() / 5) return;
  std::vector<std::string> lesser;
  for (const CauseOfFrames& cause : causes) {
    const FrameTally& tally = cause.second;
    const bool is_major = tally.cost >= frames.all.cost / 5 && inquiry.would_be_missed(upid, tally.felt());
    bool is_told = false;
    if (tally.felt() == 0) {
      is_told = in_focus && frames.all.felt() == 0 && is_plain_fault(cause.first) &&
                tally.cost >= period_at_60_hertz;
    } else {
      const bool leads = findings.size() == first && inquiry.would_be_missed(upid, untold);
      // Among frames that are followed, the odd one at the edge of the trace must be late by a whole refresh.
      const std::int64_t least = frames.is_followed ? period_at_60_hertz : least_cost;
      is_told = (tally.dropped > 0 || tally.cost >= least) &&
                (leads || (is_major && tally.felt() > 1 && cause.first != Diagnosis::unknown));
    }
    if (is_told) {
      findings.push_back(frames_finding(inquiry, upid, frames, cause, findings.size() == first));
    } else if (tally.dropped > 0) {
      lesser.push_back(fmt::format("{} for {}", tally.dropped, name_of(cause.first)));
    }
  }
  if (findings.size() > first && !lesser.empty())
    findings[first].detail += fmt::format(". Other drops: {}", fmt::join(lesser, ", "));
}

/// Without a sign that it was dropped, a frame costs its time past the budget, which may be the larger.
Findings unabridged_frames(const Inquiry& inquiry) {
  std::map<Upid, Finding> by_process;
  for (const Frame& frame : inquiry.display.frames()) {
    if (frame.upid == none) continue;
    Finding& finding = by_process[frame.upid];
    finding.worst.pid = inquiry.model.processes[frame.upid].pid;
    profiles::add_to(finding.cost,
                     std::max(time_over_budget(frame),
                              frame.dropped.value_or(0) * inquiry.display.refresh_period(frame.span.from)));
  }
  Findings findings;
  for (auto& [upid, finding] : by_process) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace

Findings find_missed_frames(Inquiry& inquiry) {
  if (inquiry.is_unabridged()) return unabridged_frames(inquiry);
  std::map<Upid, ProcessFrames> processes;
  for (const SlowFrame& slow : inquiry.slow_frames) {
    ProcessFrames& frames = processes[slow.frame->upid];
    frames.all.add(slow);
    if (slow.is_taken) frames.taken.add(slow);
    if (slow.verdict && !slow.is_taken) frames.by_cause[slow.verdict->diagnosis].add(slow);
  }
  for (const Frame& frame : inquiry.display.frames()) {
    if (!frame.dropped || frame.drew == false) continue;
    if (const auto own = processes.find(frame.upid); own != processes.end()) own->second.is_followed = true;
  }
  Findings findings;
  for (const auto& [upid, frames] : processes) add_process(inquiry, upid, frames, findings);

  // A slow frame that nobody saw, and that no finding tells of, leaves its waits to the later rules.
  std::set<std::pair<std::optional<std::int32_t>, Diagnosis>> told;
  for (const Finding& finding : findings) told.emplace(finding.worst.pid, finding.diagnosis);
  for (const SlowFrame& slow : inquiry.slow_frames) {
    if (slow.verdict &&
        (slow.is_taken || slow.frame->has_drops() ||
         told.contains({inquiry.model.processes[slow.frame->upid].pid, slow.verdict->diagnosis})))
      inquiry.explain(*slow.frame);
  }
  return findings;
}

}  // namespace zonetrace::trace
