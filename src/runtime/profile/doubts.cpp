#include <cmath>

#include "runtime/profile/explain.hpp"
#include "runtime/text/escape.hpp"
#include "runtime/text/quantities.hpp"

namespace zonetrace::profiles {
namespace {

using text::format_count;
using text::format_duration;

/// With fewer, a share can be off by more than 5 points.
constexpr std::int64_t enough_samples = 400;

void add_sampling(const Run& run, const CallTree& tree, std::vector<std::string>& out) {
  const Sampling& sampling = run.sampling;
  bool estimated = false;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id)
    estimated = estimated || tree[id].measures.estimated;
  if (sampling.ticks == 0) {
    if (estimated)
      out.emplace_back("Some zones were only counted, and no sample was taken: call start_sampling.");
    return;
  }
  if (estimated) out.emplace_back("Times marked ~ are estimates from the samples.");

  const std::int64_t pace = sampling.duration / sampling.ticks;
  out.push_back("The samples cover " + percent_text(sampling.duration, run.duration) + " of the run: " +
                format_count(sampling.ticks, "tick") + ", " + format_duration(pace) + " apart, of which " +
                percent_text(sampling.busy_ticks, sampling.ticks) + " found a zone open.");
  if (sampling.ticks >= 10 && pace / 3 > sampling.interval / 2) {
    out.push_back("The sampler fell behind the " + format_duration(sampling.interval) +
                  " that was asked for: the machine is busy, or its timers are coarser.");
  }

  const std::int64_t samples = tree.sum(&Measures::samples);
  if (samples < enough_samples) {
    out.push_back(format_count(samples, "sample") + (samples == 1 ? " is" : " are") +
                  " too few to trust: run longer or sample faster, for " + format_count(enough_samples) +
                  " or more.");
  } else {
    // Two standard errors of a share of one half, which is the worst case.
    const auto points = static_cast<std::int64_t>(std::ceil(100 / std::sqrt(static_cast<double>(samples))));
    out.push_back("With " + format_count(samples, "sample") + ", a sampled share is good to about " +
                  format_count(points, "point") + ".");
  }
}

void add_overflow(const Oddities& oddities, const CallTree& tree, std::vector<std::string>& out) {
  Measures lost;
  CallTree::Id largest = CallTree::root;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (tree[id].name != overflow_name) continue;
    lost.merge(tree[id].measures);
    if (largest == CallTree::root || tree[id].measures.total > tree[largest].measures.total) largest = id;
  }
  if (largest == CallTree::root) return;
  const char* remedy = oddities.past_depth_cap == 0  ? "Raise max_paths, or use fewer distinct names."
                       : oddities.past_path_cap == 0 ? "Raise max_depth, or look for an enter with no leave."
                                                     : "Raise max_paths and max_depth.";
  const CallTree::Id parent = tree[largest].parent;
  out.push_back(format_count(lost.calls, "call") + " and " + format_duration(lost.self) + " (" +
                percent_text(lost.self, tree.sum(&Measures::self)) + ") went to _overflow" +
                (parent == CallTree::root ? "" : ", most under " + text::printable(tree[parent].name)) +
                ". " + remedy);
}

void add_clock(const Run& run, const CallTree& tree, std::vector<std::string>& out) {
  if (run.clock_step < 10) return;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    const auto shortest = tree[id].measures.spread.min();
    if (!shortest || *shortest / 10 >= run.clock_step) continue;
    out.push_back("The clock (" + text::printable(run.clock) + ") moves in steps of " +
                  format_duration(run.clock_step) +
                  ": for zones near that, trust the totals but not the minimum or percentiles.");
    return;
  }
}

}  // namespace

std::vector<std::string> doubts(const Run& run, const CallTree& tree) {
  std::vector<std::string> out;
  add_sampling(run, tree, out);
  add_overflow(run.oddities, tree, out);
  add_clock(run, tree, out);
  if (const std::int64_t open = tree.sum(&Measures::open_calls); open > 0) {
    out.push_back("Still open, and counted with the time so far: " + format_count(open, "zone") + ".");
  }
  if (run.oddities.unmatched_leaves > 0) {
    out.push_back(format_count(run.oddities.unmatched_leaves, "leave") +
                  " found nothing open: look for a leave with no enter.");
  }
  if (run.oddities.abandoned_zones > 0) {
    out.push_back(format_count(run.oddities.abandoned_zones, "zone") +
                  " had no leave, and ended with the zone or thread around.");
  }
  for (const std::string& note : run.notes) out.push_back(text::printable(note));
  return out;
}

}  // namespace zonetrace::profiles
