// Binder calls that a main or render thread waited for.
#include <fmt/format.h>

#include "trace/analysis/calls/wait_costs.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

std::string costliest_call(const BinderCalls& calls, const std::vector<WaitCost>& costs) {
  const WaitCost& top = costs.front();
  const std::string_view server = calls.server_name_of(calls.all()[top.longest]);
  const std::string name = fmt::format("{}{}{}", top.name, server.empty() ? "" : " in ", server);
  if (costs.size() == 1) return fmt::format("{} {}", top.count == 1 ? ":" : "; each was", name);
  return fmt::format("; the costliest was {}, with {} in {}", name, text::format_duration(top.total_dur),
                     text::format_count(top.count, "call"));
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
  std::map<Utid, Occurrences> threads;
  for (const Utid utid : inquiry.victims()) {
    for (const RowId index : avoidable_calls(inquiry, calls, utid)) {
      if (!inquiry.explained(utid).contains(wait_of(index).from)) threads[utid].add(wait_of(index));
    }
  }
  Findings findings;
  for (const auto& costly : inquiry.costliest(threads)) {
    const Utid utid = costly.first;
    std::vector<RowId> chosen = avoidable_calls(inquiry, calls, utid);
    Occurrences all;
    for (const RowId index : chosen) all.add(wait_of(index));
    // A few calls that happen to lie in a dropped frame are part of the same habit.
    const bool are_some_told = costly.second.cost < all.cost - all.cost / 10;
    if (are_some_told)
      std::erase_if(chosen,
                    [&](RowId index) { return inquiry.explained(utid).contains(wait_of(index).from); });
    const Occurrences& seen = are_some_told ? costly.second : all;
    std::string detail = fmt::format(
        "{} made {}, {} in all", describe_thread(m, utid),
        text::format_count(seen.count, are_some_told ? "other blocking binder call" : "blocking binder call"),
        text::format_duration(seen.cost));
    if (const auto costs = binder_costs(calls, chosen); !costs.empty())
      detail += costliest_call(calls, costs);
    Finding& finding = findings.emplace_back(inquiry.thread_finding(utid, seen, Diagnosis::binder, detail));
    finding.command =
        fmt::format("zonetrace query FILE 'select * from binder_stats' --thread {}", m.threads[utid].tid);
    for (const RowId index : chosen) inquiry.explain(utid, wait_of(index));
  }
  return findings;
}

}  // namespace zonetrace::trace
