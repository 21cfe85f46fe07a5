// The kernel or Android had to free memory: kswapd, direct reclaim, stalls and kills.
#include <fmt/format.h>

#include "trace/analysis/device/system_memory.hpp"
#include "trace/analysis/findings/device_effects.hpp"
#include "trace/analysis/findings/rules.hpp"

namespace zonetrace::trace {
namespace {

/// kswapd sleeps between its rounds.
constexpr std::int64_t longest_pause_of_reclaim = 250 * one_millisecond;
constexpr std::int64_t least_reclaim = 50 * one_millisecond;

struct Reclaim {
  /// Each stretch with the time that kswapd ran in it.
  Occurrences background;
  Utid kswapd = none;
  Occurrences direct;
  Occurrences kills;
  StretchSet stretches;
};

void add_kswapd(const Inquiry& inquiry, Reclaim& reclaim) {
  const Model& m = inquiry.model;
  std::vector<bool> is_kswapd(m.threads.size());
  for (Utid utid = 0; utid < m.threads.size(); ++utid) {
    const Thread& thread = m.threads[utid];
    is_kswapd[utid] =
        thread.name != none && is_measured(thread) && m.strings[thread.name].starts_with("kswapd");
  }
  if (std::ranges::count(is_kswapd, true) == 0) return;
  Interval span;
  std::int64_t ran = 0;
  Utid last = none;
  const auto end_stretch = [&] {
    // A little reclaim now and then is how Linux keeps memory in use.
    if (inquiry.is_unabridged() ? ran > 0 : ran >= least_reclaim && ran >= span.length() / 10) {
      if (reclaim.background.add(span, ran)) reclaim.kswapd = last;
      reclaim.stretches.add(span);
    }
    ran = 0;
  };
  for (RowId row = 0; row < m.sched.ts.size(); ++row) {
    if (!is_kswapd[m.sched.utid[row]]) continue;
    const Interval stay = known_part_of_sched(m, row).within(inquiry.range());
    if (stay.length() == 0) continue;
    if (stay.from - span.to > longest_pause_of_reclaim) end_stretch();
    span = {ran == 0 ? stay.from : span.from, std::max(span.to, stay.to)};
    ran += stay.length();
    last = m.sched.utid[row];
  }
  end_stretch();
}

void add_reclaim_events(const Inquiry& inquiry, Reclaim& reclaim) {
  const Model& m = inquiry.model;
  const StringId begin = m.event_names.find("mm_vmscan_direct_reclaim_begin");
  const StringId end = m.event_names.find("mm_vmscan_direct_reclaim_end");
  if (begin == none) return;
  std::vector<Timestamp> begun(m.threads.size(), no_time);
  for (std::size_t row = 0; row < m.events.ts.size(); ++row) {
    const StringId kind = m.events.kind[row];
    if (kind != begin && kind != end) continue;
    const Timestamp ts = m.events.ts[row];
    const Utid utid = m.events.utid[row];
    if (utid == none || !inquiry.selector.time_passes(ts)) continue;
    if (kind == begin) {
      begun[utid] = ts;
    } else if (const Interval span{std::exchange(begun[utid], no_time), ts};
               span.from != no_time && !m.gap_index.first_hiding_all(span)) {
      reclaim.direct.add(span);
      reclaim.stretches.add(span);
    }
  }
}

/// False for the odd kill of a cached app, which is how Android works, and for one that is a finding itself.
bool add_kills(const Inquiry& inquiry, Reclaim& reclaim) {
  constexpr std::int64_t most_routine_kills = 4;
  bool has_unknown_victim = false;
  for (const Incident& kill : inquiry.incidents) {
    if (kill.kind != IncidentKind::low_memory_kill || !inquiry.selector.time_passes(kill.ts)) continue;
    reclaim.kills.add({kill.ts, kill.ts + 1}, 0);
    has_unknown_victim = has_unknown_victim || (!kill.oom_score && !inquiry.is_in_focus(kill.upid));
  }
  return has_unknown_victim || reclaim.kills.count > (inquiry.is_unabridged() ? 0 : most_routine_kills);
}

/// lmkd acts once threads have been stalled for 70 ms of a second (lmkd.cpp, DEF_PARTIAL_STALL).
Occurrences pressure_stalls(const Inquiry& inquiry, const SystemMemory& system) {
  constexpr std::int64_t least_stall = 70 * one_millisecond;
  constexpr std::int64_t least_percent = 7;
  Occurrences stalls;
  const Interval range = inquiry.range();
  for (const auto& [span, dur] : system.stalls_in({range.from, range.to + 1})) {
    if (inquiry.is_unabridged() || percent_of(dur, span.length()) >= least_percent) stalls.add(span, dur);
  }
  return inquiry.is_unabridged() || stalls.cost >= least_stall ? stalls : Occurrences();
}

}  // namespace

/// The cost is the time that went to reclaim, or for which threads were stalled if that is longer.
Findings find_memory_pressure(Inquiry& inquiry) {
  Reclaim reclaim;
  add_kswapd(inquiry, reclaim);
  add_reclaim_events(inquiry, reclaim);
  const bool kills_matter = add_kills(inquiry, reclaim);
  const auto& [background, kswapd, direct, kills, stretches] = reclaim;
  const SystemMemory system(inquiry.model);
  const Occurrences stalls = pressure_stalls(inquiry, system);
  // A phone keeps its memory full of cached apps, so the odd burst of kswapd is routine there.
  const std::int64_t routine = inquiry.roles.is_android() && !inquiry.is_unabridged()
                                   ? std::min(inquiry.range().length() / 50, 4 * least_reclaim)
                                   : 0;
  if (stalls.count == 0 && background.cost <= routine && !kills_matter &&
      direct.cost < (inquiry.is_unabridged() ? 1 : period_at_60_hertz))
    return {};

  Finding finding{.cost = background.cost, .diagnosis = Diagnosis::memory_pressure};
  profiles::add_to(finding.cost, direct.cost);
  finding.cost = std::max(finding.cost, stalls.cost);
  std::vector<std::string> signs;
  if (stalls.count > 0) {
    signs.push_back(fmt::format("threads were stalled for it for {}, at worst {}% of the time",
                                text::format_duration(stalls.cost),
                                percent_of(stalls.worst_cost, stalls.worst.length())));
    finding.worst = {stalls.worst};
    finding.command = "zonetrace query FILE 'select * from process_memory' " + range_flags(stalls.worst);
  }
  if (kills.count > 0) {
    signs.push_back(text::format_count(kills.count, "low-memory kill"));
    finding.worst = {kills.worst};
    finding.command = "zonetrace query FILE \"select * from incident\"";
  }
  if (direct.count > 0) {
    signs.push_back("threads had to free memory themselves for " + direct.in_words("stall"));
    finding.worst = {direct.worst};
    finding.command = "zonetrace events FILE --name 'mm_vmscan_direct_*' " +
                      range_flags({direct.worst.from, direct.worst.to + 1000});
  }
  if (background.count > 0) {
    signs.push_back(fmt::format("{} ran for {} from {} to {}", describe_thread(inquiry.model, kswapd),
                                text::format_duration(background.worst_cost),
                                text::format_timestamp(background.worst.from),
                                text::format_timestamp(background.worst.to)));
    if (background.count > 1)
      signs.back() += fmt::format(", and {} in all", text::format_duration(background.cost));
    finding.worst = {background.worst};
    finding.command = fmt::format("zonetrace sched FILE --thread {} {}", inquiry.model.threads[kswapd].tid,
                                  range_flags(background.worst));
  }
  const Interval range{inquiry.range().from, inquiry.range().to + 1};
  signs.insert(signs.end(), {system.describe_available(range), system.describe_swapping(range)});
  std::erase(signs, "");
  finding.detail = fmt::format("memory was short: {}", fmt::join(signs, "; "));
  StretchSet when = stretches;
  when.add(stalls.worst);
  for (const SlowFrame& slow : inquiry.slow_frames) {
    if (slow.verdict && slow.verdict->diagnosis == Diagnosis::memory_pressure) when.add(slow.frame->span);
  }
  return with_lost_frames(inquiry, finding, when, {Diagnosis::memory_pressure});
}

}  // namespace zonetrace::trace
