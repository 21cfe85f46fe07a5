// Touches and keys that took long to show, for another reason than a drop or a stall that is told already.
#include <fmt/format.h>

#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// By the stage that took longest.
Verdict verdict_on_input(Inquiry& inquiry, const InputEvent& event) {
  const Timestamp handled = event.handled_ts != no_time ? event.handled_ts : event.last_ts;
  const Interval to_handle{event.ts, handled};
  const Interval to_draw{handled, event.queue_ts};
  const Interval to_show{event.queue_ts, event.queue_ts == no_time ? no_time : event.latch_ts};
  if (to_show.length() > std::max(to_handle.length(), to_draw.length())) {
    return {
        .diagnosis = Diagnosis::compositor,
        .evidence = "its frame waited " + text::format_duration(to_show.length()) + " for the compositor"};
  }
  if (to_draw.length() > to_handle.length() && event.frame != none)
    return inquiry.diagnostician.verdict(inquiry.display.work_of(inquiry.display.frames()[event.frame]));
  return inquiry.diagnostician.verdict({{{none, event.utid, to_handle}}});
}

}  // namespace

/// The cost is the time for which some such event was waiting.
Findings find_input_lag(Inquiry& inquiry) {
  struct Lag {
    Occurrences seen;
    Timestamp counted_until = 0;
    const InputEvent* worst = nullptr;
  };
  std::map<Utid, Lag> threads;
  for (const InputEvent& event : inquiry.inputs) {
    if (!inquiry.roles.can_be_victim(event.utid) || event.upid == none ||
        !input_passes(inquiry.selector, event))
      continue;
    const Interval span = event.known_part();
    if (!inquiry.is_unabridged()) {
      if (span.length() < noticeable_lag || inquiry.saturated.overlaps(span)) continue;
      std::int64_t unexplained = 0;
      inquiry.explained(event.utid).for_each_outside(span, [&](Interval part) {
        unexplained += part.length();
      });
      if (unexplained < noticeable_lag) continue;
    }
    Lag& lag = threads[event.utid];
    lag.seen.add(span, Interval{std::max(span.from, lag.counted_until), span.to}.length());
    lag.counted_until = std::max(lag.counted_until, span.to);
    if (lag.worst == nullptr || span.length() > lag.worst->known_part().length()) lag.worst = &event;
  }
  Findings findings;
  for (const auto& [utid, lag] : threads) {
    const Interval worst = lag.worst->known_part();
    const Verdict verdict = verdict_on_input(inquiry, *lag.worst);
    findings.push_back(
        {.cost = lag.seen.cost,
         .detail = fmt::format(
             "{} took {} {} to answer {}. Meanwhile {}", inquiry.describe_process(lag.worst->upid),
             lag.seen.count == 1 ? "as long as" : "up to", text::format_duration(worst.length()),
             text::format_count(lag.seen.count, "input event"),
             inquiry.evidence_about(lag.worst->upid, verdict)),
         .command = fmt::format("zonetrace query FILE 'select * from input_event' --process {} {}",
                                inquiry.model.processes[lag.worst->upid].pid, range_flags(worst)),
         .worst = {worst, utid},
         .diagnosis = verdict.diagnosis,
         .impact = inquiry.impact_if_felt(lag.worst->upid)});
    inquiry.explain(utid, worst);
  }
  return findings;
}

}  // namespace zonetrace::trace
