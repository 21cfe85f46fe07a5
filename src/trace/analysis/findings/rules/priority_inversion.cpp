// A thread that slept on a less urgent one, which others kept off the CPU.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {

// Only sleep inside a slice counts: outside one, a thread may just have nothing to do.
Findings find_priority_inversions(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  Explainer& explainer = inquiry.explainer;
  std::map<std::pair<Utid, Utid>, Occurrences> pairs;
  for (const Utid utid : inquiry.victims()) {
    if (!inquiry.roles.has_zones(utid) && !inquiry.is_unabridged()) continue;
    explainer.for_each_segment(utid, inquiry.range(), [&](const Segment& segment, Interval part) {
      if (segment.slice == none || part.length() < one_millisecond) return;
      const Utid awaited = explainer.reason(segment.reason).awaited();
      if (awaited == none || m.threads[awaited].partly_traced || inquiry.explained(utid).overlaps(part) ||
          inquiry.saturated.overlaps(part))
        return;
      const auto own = inquiry.priority_at(utid, part.from);
      if (!own || inquiry.priority_at(awaited, part.from) <= own) return;
      std::int64_t held_back = 0;
      for (const Share& share : explainer.explain(awaited, {&part, 1})) {
        if (explainer.reason(share.reason).circumstance == &circumstances::cpu_held) held_back += share.dur;
      }
      if (held_back >= one_millisecond) pairs[{utid, awaited}].add(part, held_back);
    });
  }
  Findings findings;
  for (const auto& [threads, seen] : inquiry.costliest(pairs)) {
    const auto [waiter, awaited] = threads;
    Finding& finding = findings.emplace_back(inquiry.thread_finding(
        waiter, seen, Diagnosis::cpu_contention,
        fmt::format("{} waited for the less urgent {}, which others kept off the CPU for {}",
                    describe_thread(m, waiter), describe_thread(m, awaited), seen.in_words("wait"))));
    finding.advice =
        "Raise the priority of the thread that is waited for, use a lock that inherits priority, or do not "
        "wait for it.";
    inquiry.explain(awaited, seen.worst);
  }
  return findings;
}

}  // namespace zonetrace::trace
