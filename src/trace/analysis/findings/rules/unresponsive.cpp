// An app's main thread that took no new message for long, outside its frames and its start.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {

Findings find_unresponsive_threads(Inquiry& inquiry) {
  if (!inquiry.roles.is_android() && !inquiry.is_unabridged()) return {};
  // An engine may run its frames back to back on the main thread.
  std::map<Utid, StretchSet> in_frames;
  for (const Frame& frame : inquiry.display.frames()) {
    if (frame.drew == false || frame.slices.empty()) continue;
    const Utid utid = worker_of(inquiry.model, frame.slices.front());
    if (inquiry.is_victim(utid)) in_frames[utid].add(frame.span);
  }
  std::map<std::pair<Utid, Diagnosis>, Occurrences> stalls;
  std::map<std::pair<Utid, Diagnosis>, Verdict> worst_verdicts;
  Findings findings;
  for (const Utid utid : inquiry.victims()) {
    if (inquiry.is_unabridged()) {
      findings.push_back({.cost = inquiry.range().length(), .worst = {inquiry.range(), utid}});
      continue;
    }
    // Of a native program's main thread, nobody expects an answer.
    if (!inquiry.roles.is_main_thread(utid) || inquiry.model.fact("scope") == "command") continue;
    std::vector<Interval> stretches;
    for (const Interval busy : inquiry.stalls_of(utid).busy) {
      inquiry.explained(utid).for_each_outside(busy, [&](Interval rest) {
        in_frames[utid].for_each_outside(rest, [&](Interval part) {
          if (part.length() >= noticeable_lag) stretches.push_back(part);
        });
      });
    }
    for (const Interval span : stretches) {
      Verdict verdict = inquiry.diagnostician.verdict({{{none, utid, span}}});
      inquiry.explain(utid, span);
      if (verdict.diagnosis == Diagnosis::cpu_contention && inquiry.saturated.overlaps(span)) continue;
      const std::pair key(utid, verdict.diagnosis);
      if (stalls[key].add(span)) worst_verdicts[key] = std::move(verdict);
    }
  }
  for (const auto& [key, seen] : inquiry.costliest(stalls)) {
    const auto [utid, diagnosis] = key;
    const Upid upid = inquiry.model.process_of(utid);
    Finding& finding = findings.emplace_back(inquiry.thread_finding(
        utid, seen, diagnosis,
        fmt::format("{} could not answer for {}{} {}",
                    upid == none ? describe_thread(inquiry.model, utid) : inquiry.describe_process(upid),
                    seen.in_words("stall"), seen.count == 1 ? ":" : ". In that one,",
                    inquiry.evidence_about(upid, worst_verdicts[key]))));
    finding.impact = inquiry.impact_if_felt(upid);
    // No frame was due in them, so nothing shows that the user waited through each.
    finding.felt_dur = seen.worst_cost;
  }
  return findings;
}

}  // namespace zonetrace::trace
