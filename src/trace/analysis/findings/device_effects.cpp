#include "trace/analysis/findings/device_effects.hpp"

#include <fmt/core.h>

namespace zonetrace::trace {
namespace {

/// Those of one process.
struct LostFrames {
  FrameTally caused;
  /// Those whose threads only ran for long meanwhile.
  FrameTally beside;

  std::string in_words() const {
    if (beside.dropped == 0) return caused.in_words();
    return fmt::format("{} (and {} more in which its threads ran for long)", caused.in_words(),
                       text::format_count(beside.dropped));
  }
};

/// The screen may stand still for long after a frame's own work has ended.
Interval until_shown(const SlowFrame& slow) {
  const Frame& frame = *slow.frame;
  if (!frame.has_drops()) return frame.span;
  return {frame.span.from, std::max({frame.span.to, frame.replaced_ts, frame.present_ts})};
}

/// Code runs more slowly while all cores share the caches and the memory bus. Running that no marker places
/// leaves nothing to mend, so it is no problem of its own unless it cost more than the lack of a CPU did.
void take_if_fewer(const std::vector<SlowFrame*>& unplaced, LostFrames& lost) {
  FrameTally tally;
  for (const SlowFrame* slow : unplaced) tally.add(*slow);
  if (tally.cost > lost.caused.cost) return;
  for (SlowFrame* slow : unplaced) slow->is_taken = true;
  lost.beside = tally;
}

}  // namespace

Findings with_lost_frames(Inquiry& inquiry, Finding finding, const StretchSet& stretches,
                          std::initializer_list<Diagnosis> diagnoses) {
  if (inquiry.is_unabridged()) {
    Findings for_each_victim(inquiry.model.processes.size() + 1, finding);
    for (Upid upid = 0; upid < inquiry.model.processes.size(); ++upid)
      for_each_victim[upid].worst.pid = inquiry.model.processes[upid].pid;
    return for_each_victim;
  }
  std::map<Upid, LostFrames> by_process;
  std::map<Upid, std::vector<SlowFrame*>> unplaced;
  bool frames_suffered = false;
  for (SlowFrame& slow : inquiry.slow_frames) {
    if (slow.frame->dropped == 0 || !stretches.overlaps(until_shown(slow))) continue;
    frames_suffered = true;
    if (slow.is_taken || !slow.verdict) continue;
    if (std::ranges::count(diagnoses, slow.verdict->diagnosis) > 0) {
      slow.is_taken = true;
      by_process[slow.frame->upid].caused.add(slow);
    } else if (slow.verdict->diagnosis == Diagnosis::own_work && slow.verdict->slice == none) {
      unplaced[slow.frame->upid].push_back(&slow);
    }
  }
  for (auto& [upid, lost] : by_process) {
    if (finding.diagnosis == Diagnosis::cpu_contention) take_if_fewer(unplaced[upid], lost);
  }
  if (by_process.empty()) {
    if (frames_suffered) finding.detail += ". Frames were slow at the same time";
    return {finding};
  }
  std::vector<std::pair<Upid, LostFrames>> victims(by_process.begin(), by_process.end());
  std::ranges::stable_sort(victims, std::greater(), [&](const auto& victim) {
    return std::pair(inquiry.is_in_focus(victim.first), victim.second.caused.cost);
  });
  const auto& [upid, lost] = victims.front();
  finding.detail += fmt::format(". Because of that, {} {}", inquiry.describe_process(upid), lost.in_words());
  if (victims.size() == 2) {
    finding.detail += fmt::format(", and {} {}", inquiry.describe_process(victims[1].first),
                                  victims[1].second.caused.in_words());
  } else if (victims.size() > 2) {
    finding.detail += fmt::format(", and {} other processes lost frames too", victims.size() - 1);
  }
  finding.felt_dur = lost.caused.cost;
  finding.impact = inquiry.impact_if_felt(upid);
  finding.worst.pid = inquiry.model.processes[upid].pid;
  return {finding};
}

}  // namespace zonetrace::trace
