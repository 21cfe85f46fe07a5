#include "trace/analysis/findings/stalls.hpp"

#include "trace/analysis/findings/occurrences.hpp"

namespace zonetrace::trace {
namespace {

/// Asleep outside any slice, a thread may just have nothing to do. So too in a slice that never ends, which
/// may only lack its end marker, unless the thread never woke again.
bool has_work(const Model& m, const Reason& reason, RowId slice) {
  const bool is_in_slice = slice != none && m.slices.dur[slice].is_known();
  if (reason.circumstance == &circumstances::no_switches) return is_in_slice;
  if (reason.cause != Cause::sleeping) return reason.cause != Cause::unknown;
  if (reason.circumstance == &circumstances::stopped) return false;
  return is_in_slice || reason.link != Link::waker ||
         (slice != none && is_whole_so_far(m, slice) && reason.circumstance == &circumstances::never_woken);
}

}  // namespace

Stalls StallFinder::stalls_of(Utid utid, Interval range) {
  Stalls stalls;
  Interval busy{range.from, range.from};
  const auto end_busy_stretch = [&](Timestamp next) {
    if (busy.length() >= noticeable_lag) stalls.busy.push_back(busy);
    busy = {next, next};
  };
  explainer_.for_each_segment(utid, range, [&](const Segment& segment, Interval part) {
    if (part.length() == 0) return;
    const Reason& reason = explainer_.reason(segment.reason);
    if (!has_work(explainer_.model(), reason, segment.slice)) return end_busy_stretch(part.to);
    busy.to = part.to;
    if (reason.is_asleep() || reason.circumstance == &circumstances::no_switches)
      stalls.waits.push_back(
          {part, classify_(utid, segment.reason, segment.slice, part.length()), segment.slice});
  });
  end_busy_stretch(range.to);
  return stalls;
}

}  // namespace zonetrace::trace
