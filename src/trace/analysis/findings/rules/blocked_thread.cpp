// A main or render thread that waited for a lock, for storage or for a timer.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// `is_wanted(utid)` picks among the victims. `what` completes "THREAD ... for 12 ms".
Findings findings_of_waits(Inquiry& inquiry, Diagnosis diagnosis, std::string_view what, auto is_wanted,
                           auto already_told) {
  std::map<Utid, Occurrences> threads;
  for (const Utid utid : inquiry.victims()) {
    if (!inquiry.is_unabridged() && !is_wanted(utid)) continue;
    for (const Stall& stall : inquiry.stalls_of(utid).waits) {
      if (stall.diagnosis != diagnosis && !inquiry.is_unabridged()) continue;
      if (!already_told(utid, stall.span)) threads[utid].add(stall.span);
    }
  }
  Findings findings;
  for (const auto& [utid, seen] : inquiry.costliest(threads)) {
    const std::string thread = describe_thread(inquiry.model, utid);
    std::string detail = fmt::format("{} {} for {}", thread, what, seen.in_words("wait"));
    if (const auto verdict = inquiry.verdict_on(utid, seen.worst, diagnosis)) {
      std::string_view deed = verdict->evidence;
      if (deed.starts_with(thread)) deed.remove_prefix(thread.size());
      detail = seen.count == 1 ? verdict->evidence : fmt::format("{}. In that one it{}", detail, deed);
    }
    findings.push_back(inquiry.thread_finding(utid, seen, diagnosis, detail));
  }
  return findings;
}

auto explained_by(const Inquiry& inquiry) {
  return [&inquiry](Utid utid, Interval span) { return inquiry.explained(utid).overlaps(span); };
}

}  // namespace

Findings find_lock_contention(Inquiry& inquiry) {
  return findings_of_waits(
      inquiry, Diagnosis::lock, "was held up by locks",
      [&](Utid utid) { return inquiry.roles.is_main_or_render_thread(utid); }, explained_by(inquiry));
}

// Elsewhere than on Android, a main loop sleeps to pace itself.
Findings find_main_thread_sleeps(Inquiry& inquiry) {
  const auto is_apps = [&](Utid utid) {
    return inquiry.roles.is_ui_thread(utid) && inquiry.roles.is_main_thread(utid) &&
           !inquiry.roles.is_render_thread(utid);
  };
  return findings_of_waits(inquiry, Diagnosis::timed_sleep, "slept in the midst of its work", is_apps,
                           explained_by(inquiry));
}

// I/O on a main thread is a fault whatever came of it, so a frame takes it over only if the user saw that
// drop.
Findings find_main_thread_io(Inquiry& inquiry) {
  std::map<Upid, StretchSet> only_slow;
  for (const SlowFrame& slow : inquiry.slow_frames) {
    if (!slow.frame->dropped && !slow.is_taken) only_slow[slow.frame->upid].add(slow.frame->span);
  }
  return findings_of_waits(
      inquiry, Diagnosis::disk, "waited for storage",
      [&](Utid utid) { return inquiry.roles.is_main_thread(utid); },
      [&](Utid utid, Interval span) {
        return explained_by(inquiry)(utid, span) && !only_slow[inquiry.model.process_of(utid)].overlaps(span);
      });
}

}  // namespace zonetrace::trace
