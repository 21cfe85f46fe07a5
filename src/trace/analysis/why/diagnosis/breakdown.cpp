#include "trace/analysis/why/diagnosis/breakdown.hpp"

namespace zonetrace::trace {
namespace {

/// From a game's render thread through its logic to a job.
constexpr std::size_t most_threads_followed = 4;

bool takes_part(const Model& m, const Work& work, Utid waiter, Utid other) {
  if (std::ranges::count(work.parts, other, &Subject::utid) > 0) return true;
  if (m.process_of(other) == none || m.process_of(other) != m.process_of(waiter)) return false;
  return work.is_pipeline || thread_name(m, other) == "RenderThread" ||
         (thread_name(m, waiter) == "RenderThread" && other == m.processes[m.process_of(other)].main_thread);
}

/// A call that is slow while its server works or waits for a CPU is no wait for the GPU.
bool sleeps_through(Explainer& explainer, Utid utid, Interval span) {
  std::int64_t asleep = 0;
  explainer.for_each_segment(utid, span, [&](const Segment& segment, Interval part) {
    if (explainer.reason(segment.reason).is_asleep()) asleep += part.length();
  });
  return 2 * asleep > span.length();
}

struct BreakdownWalk {
  Diagnostician::Tools& tools;
  const Work& work;
  Breakdown sums;
  /// The threads that wait for the one in hand, and that one.
  std::vector<Utid> waiters;

  void add_thread(Utid utid, Interval span) {
    waiters.push_back(utid);
    tools.explainer.for_each_part(utid, span, [&](const Segment& segment, Interval part) {
      if (part.length() > 0) add_part(utid, segment, part);
    });
    waiters.pop_back();
  }

  void add_part(Utid utid, const Segment& segment, Interval part) {
    const Model& m = tools.explainer.model();
    const Reason reason = tools.explainer.reason(segment.reason);
    if (reason.cause == Cause::unknown && !reason.is_doubt()) return;
    Diagnosis diagnosis = tools.classify(utid, segment.reason, segment.slice, part.length());
    const Utid other = reason.is_asleep() ? reason.awaited() : reason.other;
    if (diagnosis == Diagnosis::other_thread && waiters.size() < most_threads_followed &&
        std::ranges::count(waiters, other) == 0 && takes_part(m, work, utid, other))
      return add_thread(other, part);
    if (diagnosis == Diagnosis::gpu && reason.link == Link::binder &&
        !sleeps_through(tools.explainer, other, part))
      diagnosis = Diagnosis::binder;

    const Utid role = utid == work.parts.front().utid ? none : utid;
    const auto dur = static_cast<double>(part.length());
    sums.dur += dur;
    if (diagnosis == Diagnosis::own_work)
      sums.running[role].add(tools.speeds.measure(reason.cpu, segment.khz, part));
    if (diagnosis == Diagnosis::unknown && reason.is_doubt()) sums.doubt += dur;
    const std::uint32_t place =
        diagnosis == Diagnosis::cpu_contention ? none : tools.explainer.base_names().id_of(segment.slice);
    Breakdown::Entry& entry = sums.entries[{diagnosis, role, place, other}];
    entry.dur += dur;
    if (part.length() > entry.longest.length())
      entry = {entry.dur, part, utid, segment.reason, segment.slice};
  }
};

}  // namespace

void Breakdown::add(const Breakdown& other, double weight) {
  for (const auto& [key, entry] : other.entries) entries[key].dur += weight * entry.dur;
  for (const auto& [role, sums] : other.running) running[role].add(sums, weight);
  dur += weight * other.dur;
}

Breakdown Diagnostician::Tools::break_down(const Work& work) {
  BreakdownWalk walk{*this, work};
  for (const Subject& part : work.parts) {
    if (part.utid != none) walk.add_thread(part.utid, part.span);
  }
  return std::move(walk.sums);
}

}  // namespace zonetrace::trace
