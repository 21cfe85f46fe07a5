#include <fmt/core.h>

#include <map>
#include <tuple>

#include "trace/analysis/results.hpp"
#include "trace/analysis/why/why.hpp"
#include "trace/model/failure.hpp"

namespace zonetrace::trace {
namespace {

constexpr std::size_t longest_chain = 16;

/// A step lumps together the time that went to one cause and one other thread, in whatever slices.
using StepKey = std::pair<Cause, Utid>;

StepKey step_key(const Reason& reason) {
  return {reason.cause, reason.is_asleep() ? reason.awaited() : reason.other};
}

/// The parts of `spans` that the largest step took. Sets `has_doubt` if the trace does not show all of them.
std::vector<Interval> largest_step(Explainer& explainer, Utid utid, const std::vector<Interval>& spans,
                                   bool& has_doubt) {
  std::map<StepKey, std::pair<std::int64_t, std::vector<Interval>>> steps;
  for (const Interval span : spans) {
    explainer.for_each_part(utid, span, [&](const Segment& segment, Interval part) {
      const Reason& reason = explainer.reason(segment.reason);
      has_doubt = has_doubt || (reason.is_doubt() && part.length() > 0);
      auto& [total, parts] = steps[step_key(reason)];
      total += part.length();
      parts.push_back(part);
    });
  }
  // The cause comes first, or a wait that many threads share would lose to a little running.
  std::map<Cause, std::int64_t> causes;
  for (const auto& [key, step] : steps) causes[key.first] += step.first;
  const auto length = [&](const auto& step) {
    return std::pair(causes[step.first.first], step.second.first);
  };
  return std::move(std::ranges::max_element(steps, {}, length)->second.second);
}

}  // namespace

void refuse_too_much_overlap(Explainer& explainer, const Subjects& subjects) {
  constexpr std::size_t always_allowed = 20'000'000;
  constexpr std::size_t most_passes = 100;
  const Model& m = explainer.model();
  std::size_t segments = 0;
  for (const Subject& subject : subjects.list) {
    if (subject.utid != none) segments += explainer.count_parts(subject.utid, subject.span);
  }
  if (segments <= always_allowed + most_passes * (2 * m.slices.ts.size() + m.states.ts.size())) return;
  throw Failure(
      fmt::format("these {} slices overlap more than {} deep on average, which is too much to follow "
                  "them all; pick fewer",
                  subjects.list.size(), most_passes));
}

// Each step looks only at the time for which the step before it was waiting, so it ends at the work that
// held everything up.
std::vector<ChainStep> chain_of(Explainer& explainer, const Subject& subject) {
  std::vector<ChainStep> chain;
  bool unsure = subject.slice != none && !is_whole_so_far(explainer.model(), subject.slice);
  Utid utid = subject.utid;
  while (utid != none && chain.size() < longest_chain &&
         std::ranges::count(chain, utid, &ChainStep::utid) == 0) {
    bool has_doubt = false;
    std::vector<Interval> spans = largest_step(
        explainer, utid, chain.empty() ? std::vector{subject.span} : chain.back().spans, has_doubt);
    const std::vector<Share>& shares = explainer.explain(utid, spans);
    std::int64_t dur = 0;
    for (const Share& share : shares) dur += share.dur;
    const Reason& reason = explainer.reason(shares.front().reason);
    // A lock's marker and a binder transaction name the other thread outright.
    unsure = unsure || (has_doubt && !reason.is_doubt()) || explainer.model().threads[utid].partly_traced ||
             (reason.unsure && reason.link == Link::waker);
    chain.push_back({std::exchange(utid, reason.awaited()), std::move(spans), dur, shares.front(), unsure});
  }
  return chain;
}

TableSchema chain_schema() {
  TableSchema t("why_chain", "a step in the chain of threads that held a slice up");
  t.add("slice_id", as::slice, "the slice");
  t.add("step", as::count, "0 for the slice's own thread");
  t.add("tid", as::tid, "this step's thread");
  t.add("thread_name", as::label, "its name");
  t.add("pid", as::pid, "its process");
  t.add("process_name", as::label, "that process's name");
  t.add("cause", as::label, "the cause that took most of its time, as in `why`");
  t.add("detail", as::text, "the same in words");
  t.add("ts", as::time, "when that first began");
  t.add("dur", as::duration, "how long it took in all");
  t.add("link", as::label, "how the next step is reached: `lock`, `binder` or `waker`");
  t.add("other_tid", as::tid, "the thread that it waited for");
  t.add("other_name", as::label, "that thread's name");
  t.add("unsure", as::flag, "whether this step rests on something that the trace does not show");
  return t;
}

Table chain_table(Explainer& explainer, const Subjects& subjects) {
  refuse_too_much_overlap(explainer, subjects);
  const Model& m = explainer.model();
  static const std::vector<Column> columns = chain_schema().result_columns();
  TableBuilder table(columns);
  std::string scratch;
  for (const Subject& subject : subjects.list) {
    std::size_t number = 0;
    for (const auto& [utid, spans, dur, largest, unsure] : chain_of(explainer, subject)) {
      const Reason& reason = explainer.reason(largest.reason);
      const Utid other = step_key(reason).second;
      table.add_row({id_or_null(subject.slice), number++, tid_of(m, utid), thread_name_of(m, utid),
                     pid_of(m, m.process_of(utid)), process_name_of(m, m.process_of(utid)),
                     name_of(reason.cause), explainer.detail(largest, subject.slice, scratch),
                     spans.front().from, dur, reason.awaited() == none ? Value() : name_of(reason.link),
                     tid_of(m, other), thread_name_of(m, other), unsure});
    }
  }
  return with_notes(std::move(table).finish(), subjects.notes);
}

}  // namespace zonetrace::trace
