// Binder calls that a main or render thread waited for.
#include <fmt/format.h>

#include "trace/analysis/calls/wait_costs.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

std::string costliest_call(const BinderCalls& calls, const std::vector<WaitCost>& costs) {
  const WaitCost& top = costs.front();
  const std::string name = call_in_words(calls, calls.all()[top.longest]);
  if (costs.size() == 1) return fmt::format("{} {}", top.count == 1 ? ":" : ". Each was", name);
  return fmt::format(". The costliest was {}, {} {}", name,
                     top.count == 1 ? "which took" : text::format_count(top.count) + " times for",
                     text::format_duration(top.total_dur));
}

/// Before Android 12, to get a buffer and to queue it are calls to the compositor, which no app can avoid.
std::vector<RowId> avoidable_calls(const Inquiry& inquiry, const BinderCalls& calls, Utid utid) {
  const Rows all = calls.blocking_calls_of(utid, inquiry.range());
  std::vector<RowId> kept(all.begin(), all.end());
  if (inquiry.is_unabridged() || !inquiry.roles.is_render_thread(utid)) return kept;
  std::erase_if(kept, [&](RowId index) {
    const BinderCall& call = calls.all()[index];
    return call.server == none || calls.server_name_of(call).ends_with("surfaceflinger");
  });
  return kept;
}

}  // namespace

Findings find_blocking_calls(Inquiry& inquiry) {
  const Model& m = inquiry.model;
  if (inquiry.victims().empty() || !m.has_event("binder_transaction")) return {};
  const BinderCalls calls(m);
  const auto wait_of = [&](RowId index) { return known_wait_of(m, calls.all()[index]); };
  // While the CPUs are saturated, any server is slow to answer.
  const auto is_told = [&](Utid utid, RowId index) {
    const Interval wait = wait_of(index);
    return inquiry.explained(utid).contains(wait.from) || inquiry.saturated.overlaps(wait);
  };
  std::map<Utid, Occurrences> threads;
  for (const Utid utid : inquiry.victims()) {
    for (const RowId index : avoidable_calls(inquiry, calls, utid)) {
      if (!is_told(utid, index)) threads[utid].add(wait_of(index));
    }
  }
  Findings findings;
  // Starting an activity or adding a window takes a call or two of a frame's length in any app.
  for (const auto& costly : inquiry.costliest(threads, noticeable_lag / 2)) {
    const Utid utid = costly.first;
    std::vector<RowId> chosen = avoidable_calls(inquiry, calls, utid);
    Occurrences all;
    for (const RowId index : chosen) all.add(wait_of(index));
    // A few calls that happen to lie in a dropped frame are part of the same habit.
    const bool are_some_told = costly.second.cost < all.cost - all.cost / 10;
    if (are_some_told) std::erase_if(chosen, [&](RowId index) { return is_told(utid, index); });
    const Occurrences& seen = are_some_told ? costly.second : all;
    std::string detail = fmt::format(
        "{} made {}, {} in all", describe_thread(m, utid),
        text::format_count(seen.count, are_some_told ? "other blocking binder call" : "blocking binder call"),
        text::format_duration(seen.cost));
    const std::vector<WaitCost> costs = binder_costs(calls, chosen);
    if (!costs.empty()) detail += costliest_call(calls, costs);
    Finding& finding = findings.emplace_back(inquiry.thread_finding(utid, seen, Diagnosis::binder, detail));
    if (!costs.empty() && is_unnamed_call(costs.front().name))
      finding.advice = fmt::format("{} To see which method it is, record the category aidl.",
                                   advice_for(Diagnosis::binder));
    finding.command =
        fmt::format("zonetrace query FILE 'select * from binder_stats' --thread {}", m.threads[utid].tid);
    for (const RowId index : chosen) inquiry.explain(utid, wait_of(index));
  }
  return findings;
}

}  // namespace zonetrace::trace
