#include "trace/analysis/findings/device_effects.hpp"

#include <fmt/core.h>

namespace zonetrace::trace {

Findings with_lost_frames(Inquiry& inquiry, Finding finding, const StretchSet& stretches,
                          std::initializer_list<Diagnosis> diagnoses) {
  if (inquiry.is_unabridged()) {
    Findings for_each_victim(inquiry.model.processes.size() + 1, finding);
    for (Upid upid = 0; upid < inquiry.model.processes.size(); ++upid)
      for_each_victim[upid].worst.pid = inquiry.model.processes[upid].pid;
    return for_each_victim;
  }
  std::map<Upid, FrameTally> by_process;
  bool frames_suffered = false;
  for (SlowFrame& slow : inquiry.slow_frames) {
    if (slow.frame->dropped == 0 || !stretches.overlaps(slow.frame->span)) continue;
    frames_suffered = true;
    if (slow.is_taken || !slow.verdict || std::ranges::count(diagnoses, slow.verdict->diagnosis) == 0)
      continue;
    slow.is_taken = true;
    by_process[slow.frame->upid].add(slow);
  }
  if (by_process.empty()) {
    if (frames_suffered) finding.detail += ". Frames were slow at the same time";
    return {finding};
  }
  std::vector<std::pair<Upid, FrameTally>> victims(by_process.begin(), by_process.end());
  std::ranges::stable_sort(victims, std::greater(), [&](const auto& victim) {
    return std::pair(inquiry.is_in_focus(victim.first), victim.second.cost);
  });
  const auto& [upid, tally] = victims.front();
  finding.detail += fmt::format(". Because of that, {} {}", inquiry.describe_process(upid), tally.in_words());
  if (victims.size() == 2) {
    finding.detail +=
        fmt::format(", and {} {}", inquiry.describe_process(victims[1].first), victims[1].second.in_words());
  } else if (victims.size() > 2) {
    finding.detail += fmt::format(", and {} other processes lost frames too", victims.size() - 1);
  }
  finding.impact = inquiry.impact_if_felt(upid);
  finding.worst.pid = inquiry.model.processes[upid].pid;
  return {finding};
}

}  // namespace zonetrace::trace
