#include "trace/analysis/diff/zone_times.hpp"

#include <algorithm>

namespace zonetrace::trace::diffing {
namespace {

using profiles::CallTree;
using profiles::Measures;

double real(std::int64_t number) { return static_cast<double>(number); }

double timed_calls(const profiles::Spread& spread) {
  double calls = 0;
  for (const profiles::Spread::Bucket& bucket : spread.buckets()) calls += real(bucket.calls);
  return spread.min() ? calls : 0;
}

/// The mean call, with the slower ones cut to the given percentile. The profiler's buckets are up to 6% wide,
/// which is much beside a threshold of 10%, so calls count as spread through theirs, and from the exact
/// minimum.
double mean_cut_to(const profiles::Spread& spread, double percent) {
  constexpr double half_bucket = 0.022;
  const double shortest = real(*spread.min()), longest = real(*spread.max());
  const double calls = timed_calls(spread), rank = calls * percent / 100;
  double sum = 0, passed = 0;
  for (const auto& [duration, count] : spread.buckets()) {
    if (count == 0) continue;
    const double from =
        passed == 0 ? shortest : std::clamp(real(duration) * (1 - half_bucket), shortest, longest);
    const double to = std::clamp(real(duration) * (1 + half_bucket), from, longest);
    const double taken = std::min(real(count), rank - passed);
    const double reached = from + (to - from) * taken / real(count);
    sum += taken * (from + reached) / 2;
    passed += taken;
    if (taken < real(count)) return (sum + (calls - passed) * reached) / calls;
  }
  return sum / calls;
}

/// A zone's total with its calls cut; the total itself unless the histogram holds them.
double total_cut_to(const Measures& zone, double percent) {
  const double calls = timed_calls(zone.spread);
  if (calls == 0 || zone.estimated) return real(zone.total);
  const double finished = real(std::max<std::int64_t>(zone.calls - zone.open_calls, 0));
  return std::min(mean_cut_to(zone.spread, percent) * finished + real(zone.open_time), real(zone.total));
}

/// Where a trace or ZT_ZONE_WHY measured it.
std::optional<double> measured_wait(const Measures& zone) {
  if (zone.waiting_for_cpu) return real(std::min(*zone.waiting_for_cpu, zone.total));
  if (!zone.usage || zone.usage->values[profiles::Usage::calls] != zone.calls) return std::nullopt;
  const auto waiting = zone.usage->causes().waiting_for_cpu;
  return waiting ? std::optional(real(std::min<std::int64_t>(waiting->count(), zone.total))) : std::nullopt;
}

/// The most time that other programs can have taken from a thread whose waits were not recorded. They delay
/// every large zone alike, and by a few of the scheduler's turns at a time. A stall of the program's own is
/// in one zone, or longer. So the large zone that was delayed least tells how busy the machine was.
double most_delay(const CallTree& tree) {
  constexpr double longest_delay = 25e6, large_share = 0.15, luck = 2;
  std::vector<bool> is_parent(tree.path_count() + 1);
  std::vector<CallTree::Id> leaves;
  double usual_time = 0;
  for (auto id = static_cast<CallTree::Id>(tree.path_count()); id > 0; --id) {
    is_parent[tree[id].parent] = true;
    if (is_parent[id] || timed_calls(tree[id].measures.spread) < 10) continue;
    leaves.push_back(id);
    usual_time += total_cut_to(tree[id].measures, 50);
  }
  double least_share = 1;
  for (const CallTree::Id id : leaves) {
    const Measures& zone = tree[id].measures;
    if (zone.total == 0 || total_cut_to(zone, 50) < large_share * usual_time) continue;
    // Calls vary by themselves too.
    const double usual = 1.5 * real(*zone.spread.percentile(50));
    double delay = 0;
    for (const auto& [duration, calls] : zone.spread.buckets())
      delay += real(calls) * std::clamp(real(duration) - usual, 0.0, longest_delay);
    least_share = std::min(least_share, delay / real(zone.total));
  }
  // Even a quiet machine gives another program a turn now and then.
  const double time = real(tree.sum(&Measures::self));
  return luck * least_share * time + std::min(5e6, 0.03 * time);
}

}  // namespace

void ZoneTimes::merge(const ZoneTimes& other) {
  for (std::size_t measure = 0; measure < measure_count; ++measure) by[measure] += other.by[measure];
  least += other.least;
  most += other.most;
  waits_are_unknown = waits_are_unknown || other.waits_are_unknown;
  profiles::add_to(finished_calls, other.finished_calls);
  profiles::add_to(open_calls, other.open_calls);
  hung_time += other.hung_time;
  profiles::add_to(samples, other.samples);
  total_is_unknown = total_is_unknown || other.total_is_unknown;
  self_is_unknown = self_is_unknown || other.self_is_unknown;
}

std::vector<ZoneTimes> zone_times(const profiles::Thread& thread, bool keep_lossy) {
  const CallTree& tree = thread.tree;
  const std::optional<profiles::CpuWait>& wait = thread.cpu_wait;
  const double waiting_share =
      wait && wait->observed > 0 ? std::min(real(wait->waiting) / real(wait->observed), 1.0) : 0;
  const double delay = wait ? real(wait->waiting) : most_delay(tree);

  // Until its turn comes, each entry is the sum of its children's.
  std::vector<ZoneTimes> zones(tree.path_count() + 1);
  for (auto id = static_cast<CallTree::Id>(tree.path_count()); id > 0; --id) {
    const Measures& own = tree[id].measures;
    const ZoneTimes within = zones[id];
    ZoneTimes& zone = zones[id];
    const double time = real(own.total), self = real(own.self);
    const std::optional<double> waited = measured_wait(own);
    zone.by[total] = time;
    zone.by[without_waits] = waited ? time - *waited : within.by[without_waits] + self * (1 - waiting_share);
    // A long call is always interrupted, while most of the short ones within it are not.
    for (const auto& [measure, percent] : {std::pair(cut_to_p90, 90), {cut_to_p50, 50}, {cut_to_p20, 20}})
      zone.by[measure] = std::min(total_cut_to(own, percent), within.by[measure] + self);
    zone.least = std::max(time - waited.value_or(delay), within.least);
    // The waits that do not fit in the rest of the thread's time were in this zone.
    zone.most = waited ? time - *waited
                : wait ? std::clamp(real(wait->observed - wait->waiting), 0.0, time)
                       : time;
    zone.waits_are_unknown = !waited && !wait && (own.calls > 0 || within.waits_are_unknown);
    profiles::add_to(zone.samples, own.samples);

    zone.open_calls = own.open_calls;
    zone.finished_calls = std::max<std::int64_t>(own.calls - own.open_calls, 0);
    const bool hung = own.spread.max() && real(own.open_time) > 2 * real(*own.spread.max());
    zone.hung_time = hung ? real(own.open_time) : 0;

    const bool lost = own.lost_calls > (keep_lossy ? own.calls / 20 : 0);
    zone.total_is_unknown = lost || (own.calls == 0 && within.total_is_unknown);
    zone.self_is_unknown = lost || (own.calls > 0 && within.total_is_unknown);
    zones[tree[id].parent].merge(zone);
  }
  ZoneTimes& whole = zones[CallTree::root];
  if (wait) whole.least = std::max(whole.least, whole.by[total] - delay);
  whole.self_is_unknown = whole.total_is_unknown;
  whole.finished_calls = whole.open_calls = 0;
  whole.hung_time = 0;
  return zones;
}

}  // namespace zonetrace::trace::diffing
