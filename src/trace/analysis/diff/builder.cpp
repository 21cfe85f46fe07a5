#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/text/quantities.hpp"
#include "trace/analysis/diff/diff.hpp"
#include "trace/model/failure.hpp"
#include "trace/model/name_pattern.hpp"

namespace zonetrace::trace::diffing {
namespace {

using profiles::CallTree;

/// A call that never ended counts for as much of a usual one as it got through.
double calls_done(const profiles::Measures& zone) {
  const auto finished = static_cast<double>(zone.calls - zone.open_calls);
  const auto finished_time = static_cast<double>(zone.total - zone.open_time);
  if (finished <= 0 || finished_time <= 0) return static_cast<double>(zone.calls);
  return finished + std::min(static_cast<double>(zone.open_calls),
                             finished * static_cast<double>(zone.open_time) / finished_time);
}

double calls_of(const CallTree& tree, const std::string& zone, std::string_view run) {
  const NamePattern pattern(zone);
  double calls = 0;
  std::vector<std::string_view> names;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    if (pattern.matches(tree[id].name)) calls += calls_done(tree[id].measures);
    names.emplace_back(tree[id].name);
  }
  if (calls > 0) return calls;
  throw Failure(fmt::format("--per: {} has no calls of '{}'{}", run, zone,
                            has_metric(tree, Metric::calls) ? suggest_names(zone, names)
                                                            : "; folded stacks count none"),
                ErrorKind::bad_argument);
}

std::vector<Weights> weights_within(CallTree& all, const WeighedTree& tree) {
  std::vector<Weights> weights = {
      {true, tree.paths.sum(&profiles::Measures::calls), tree.whole(), tree.whole()}};
  std::vector<CallTree::Id> ids(tree.paths.path_count() + 1, CallTree::root);
  for (CallTree::Id id = 1; id < ids.size(); ++id) {
    const CallTree::Node& node = tree.paths[id];
    ids[id] = all.child(ids[node.parent], node.name);
    weights.resize(all.path_count() + 1);
    weights[ids[id]] = {true, node.measures.calls, tree.self[id], tree.total[id]};
  }
  return weights;
}

/// Thread by thread, since each has its own waits.
std::vector<ZoneTimes> times_within(CallTree& all, const profiles::Data& data, const DiffOptions& options) {
  std::vector<ZoneTimes> sums(1);
  for (const profiles::Thread& thread : data.threads) {
    const std::vector<ZoneTimes> zones = zone_times(thread, options.rules.keep_lossy);
    const std::vector<bool> counted_above =
        options.flat ? recursive_paths(thread.tree) : std::vector<bool>(zones.size());
    std::vector<CallTree::Id> ids(zones.size(), CallTree::root);
    for (CallTree::Id id = 0; id < ids.size(); ++id) {
      if (id != CallTree::root)
        ids[id] =
            all.child(options.flat ? CallTree::root : ids[thread.tree[id].parent], thread.tree[id].name);
      sums.resize(all.path_count() + 1);
      if (!counted_above[id]) sums[ids[id]].merge(zones[id]);
    }
  }
  return sums;
}

double least_bytes_per_allocation(const CallTree& tree) {
  std::optional<std::int64_t> least;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id) {
    const profiles::Measures& path = tree[id].measures;
    if (path.self_allocations > 0)
      least = std::min(least.value_or(INT64_MAX), path.self_bytes / path.self_allocations);
  }
  return static_cast<double>(least.value_or(0));
}

Measured measure_run(CallTree& all, const LoadedProfile& profile, std::string_view name,
                     const DiffOptions& options) {
  CallTree tree = profile.data.merged();
  if (tree.path_count() == 0) throw Failure(fmt::format("{} has no zones to compare", name));
  if (options.metric && !has_metric(tree, *options.metric))
    throw Failure(fmt::format("{} holds no {}", name, name_of(*options.metric)), ErrorKind::bad_argument);

  Measured run{.facts = profile.data.run};
  run.is_folded = profile.source == ProfileSource::folded;
  std::int64_t estimated_time = 0;
  for (CallTree::Id id = 1; id <= tree.path_count(); ++id)
    profiles::add_to(estimated_time, tree[id].measures.estimated ? tree[id].measures.self : 0);
  run.is_estimated = estimated_time > tree.sum(&profiles::Measures::self) / 2;
  if (options.rules.per) run.divisor = calls_of(tree, *options.rules.per, name);
  run.bytes_per_sample = least_bytes_per_allocation(tree);
  // Times cannot stand in a column of sizes.
  if (options.sets && !has_metric(tree, Metric::bytes)) run.timings = timings_of(profile, tree, options);
  for (const Metric metric : every_metric) {
    // Whoever has one of the last two has an earlier one too.
    if (options.metric.value_or(std::min(metric, Metric::bytes)) != metric || !has_metric(tree, metric))
      continue;
    WeighedTree weighed = weigh(std::move(tree), metric);
    run.weights[static_cast<std::size_t>(metric)] =
        options.flat ? weights_within(all, invert(weighed, 1, 0)) : weights_within(all, weighed);
    tree = std::move(weighed.paths);
  }
  run.zones = times_within(all, profile.data, options);
  return run;
}

std::set<std::int64_t> sampling_intervals(const Runs& runs) {
  std::set<std::int64_t> intervals;
  for (const auto& side : runs.sides) {
    for (const Measured& run : side) intervals.insert(run.facts.sampling.interval);
  }
  intervals.erase(0);
  return intervals;
}

}  // namespace

Result<std::optional<std::string>> DiffBuilder::add(std::size_t side, const std::string& name,
                                                    const Result<LoadedProfile>& run) {
  const auto put_aside = [&](const std::string& reason) {
    ++runs_.unusable[side];
    set_aside_.push_back({name, reason.starts_with(name + ": ") ? reason.substr(name.size() + 2) : reason});
    return Result(std::optional(set_aside_.back().reason));
  };
  if (!run)
    return options_.sets && run.error().kind == ErrorKind::failed ? put_aside(run.error().message)
                                                                  : run.error();

  auto measured = without_throwing<Measured>(
      [&] { return measure_run(runs_.paths, *run, options_.sets ? "it" : side_names[side], options_); });
  if (!measured) return options_.sets ? put_aside(measured.error().message) : measured.error();
  measured->name = name;
  if (options_.sets && !options_.rules.keep_lossy && !measured->facts.losses.empty()) {
    if (!lossy_[side]) lossy_[side] = *measured;
    const double felt = measured->zone(profiles::CallTree::root).by[total] / 2;
    const auto hung = [felt](const ZoneTimes& zone) { return zone.hung_time > felt; };
    if (side == 1 && std::ranges::any_of(measured->zones, hung)) runs_.lossy_hang = name;
    return put_aside(fmt::format("{}", fmt::join(measured->facts.losses, "; ")));
  }
  runs_.sides[side].push_back(std::move(*measured));
  return std::optional<std::string>();
}

Result<Diff> DiffBuilder::finish() {
  for (std::size_t side = 0; side < 2; ++side) {
    // A gate then says that it cannot tell, as it does for a pair.
    if (runs_.sides[side].empty() && lossy_[side] && options_.rules.fail_above)
      runs_.sides[side].push_back(*lossy_[side]);
    if (!runs_.sides[side].empty()) continue;
    return Error{fmt::format("{} has no usable run{}", side_names[side],
                             lossy_[side] ? "; --keep-lossy takes those that only lost events" : "")};
  }
  const Metric* const metric = std::ranges::find_if(every_metric, [&](Metric one) {
    return !any_run(runs_, [one](const Measured& run) { return run.by(one).empty(); });
  });
  if (metric == std::end(every_metric)) {
    if (any_run(runs_, [](const Measured& run) { return !run.by(Metric::bytes).empty(); }))
      return Error{
          "only some of the runs are heap profiles; --weight bytes takes that of a trace that has more"};
    return Error{
        "OLD and NEW have neither times, samples nor calls in common; 'convert --format folded' can give "
        "both one unit"};
  }
  if (*metric == Metric::calls && options_.rules.fail_above && !options_.metric) {
    return Error{
        "OLD and NEW share neither times nor samples, so the gate would miss a slowdown; to gate on calls, "
        "add --weight calls"};
  }
  if (const auto intervals = sampling_intervals(runs_); intervals.size() > 1 && *metric == Metric::samples) {
    return Error{
        fmt::format("one run was sampled every {} and another every {}, so their samples do not compare; use "
                    "--weight time",
                    text::format_duration(*intervals.begin()), text::format_duration(*intervals.rbegin()))};
  }
  Diff diff = report(runs_, *metric, options_);
  diff.set_aside = set_aside_;
  return diff;
}

}  // namespace zonetrace::trace::diffing
