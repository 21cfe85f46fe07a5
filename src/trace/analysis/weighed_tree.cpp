#include "trace/analysis/weighed_tree.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <unordered_map>

#include "runtime/text/quantities.hpp"

namespace zonetrace::trace {
namespace {

using profiles::CallTree;
using profiles::Measures;

struct MetricFacts {
  std::string_view flag;
  std::string_view name;
  Unit unit;
  std::int64_t Measures::*self;
};

const MetricFacts& facts_of(Metric metric) {
  static constexpr MetricFacts facts[] = {
      {"time", "time", Unit::duration, &Measures::self},
      {"samples", "samples", Unit::none, &Measures::samples},
      {"calls", "calls", Unit::none, &Measures::calls},
      {"bytes", "bytes", Unit::bytes, &Measures::self_bytes},
      {"live-bytes", "live bytes", Unit::bytes, &Measures::self_live_bytes},
      {"cpu", "CPU time", Unit::duration, &Measures::self_cpu}};
  static_assert(std::size(facts) == std::size(every_metric));
  return facts[static_cast<std::size_t>(metric)];
}

/// A path of the zone that is being measured, and the caller that the walk up from it has reached.
struct CallerWalk {
  CallTree::Id from, at;
};

}  // namespace

std::string_view flag_of(Metric metric) { return facts_of(metric).flag; }
std::string_view name_of(Metric metric) { return facts_of(metric).name; }
Unit unit_of(Metric metric) { return facts_of(metric).unit; }
std::int64_t Measures::*measure_of(Metric metric) { return facts_of(metric).self; }

// A heap in which all was freed has live bytes too: 0.
bool has_metric(const CallTree& tree, Metric metric) {
  return tree.sum(measure_of(metric == Metric::live_bytes ? Metric::bytes : metric)) > 0;
}

Result<Metric> choose_metric(const CallTree& tree, std::optional<Metric> asked) {
  for (const Metric metric : every_metric) {
    if (!has_metric(tree, metric)) continue;
    if (!asked || has_metric(tree, *asked)) return asked.value_or(metric);
    return Error{fmt::format("the input holds no {}; try --weight {}", name_of(*asked), flag_of(metric)),
                 ErrorKind::bad_argument};
  }
  return asked.value_or(Metric::time);
}

std::string format_weight(std::int64_t weight, Metric metric) {
  if (unit_of(metric) == Unit::duration) return text::format_duration(weight);
  if (unit_of(metric) == Unit::bytes) return text::format_bytes(weight);
  return text::format_count(weight, metric == Metric::samples ? "sample" : "call");
}

WeighedTree weigh(CallTree paths, Metric metric) {
  WeighedTree tree{std::move(paths), metric};
  tree.self.resize(tree.paths.path_count() + 1);
  tree.total.resize(tree.self.size());
  for (auto id = static_cast<WeighedTree::Id>(tree.paths.path_count()); id > 0; --id) {
    tree.self[id] = tree.paths[id].measures.*measure_of(metric);
    profiles::add_to(tree.total[id], tree.self[id]);
    profiles::add_to(tree.total[tree.paths[id].parent], tree.total[id]);
  }
  return tree;
}

std::vector<bool> recursive_paths(const CallTree& tree) {
  std::vector<bool> recursive(tree.path_count() + 1);
  std::unordered_map<std::string_view, int> open;
  std::vector<std::string_view> stack;
  for (const CallTree::Id id : tree.depth_first()) {
    for (; stack.size() >= tree[id].level; stack.pop_back()) --open[stack.back()];
    recursive[id] = open[stack.emplace_back(tree[id].name)]++ > 0;
  }
  return recursive;
}

WeighedTree invert(const WeighedTree& tree, std::size_t levels, double min_share) {
  const std::vector<bool> recursive = recursive_paths(tree.paths);
  WeighedTree inverted{{}, tree.metric, {0}, {tree.whole()}};
  std::deque<std::pair<CallTree::Id, std::vector<CallerWalk>>> to_expand(1);
  for (CallTree::Id id = 1; id <= tree.paths.path_count(); ++id) to_expand[0].second.push_back({id, id});

  for (; !to_expand.empty(); to_expand.pop_front()) {
    const CallTree::Id parent = to_expand.front().first;
    std::map<std::string_view, std::vector<CallerWalk>> by_name;
    for (const CallerWalk& walk : to_expand.front().second) {
      if (walk.at != CallTree::root) by_name[tree.paths[walk.at].name].push_back(walk);
    }
    for (auto& [name, walks] : by_name) {
      std::int64_t self = 0, total = 0;
      for (const CallerWalk& walk : walks) {
        profiles::add_to(self, tree.self[walk.from]);
        profiles::add_to(total, recursive[walk.from] ? 0 : tree.total[walk.from]);
      }
      if (parent != CallTree::root && tree.share_of(self) < min_share) continue;

      const CallTree::Id id = inverted.paths.child(parent, name);
      inverted.self.push_back(self);
      inverted.total.push_back(std::max(total, self));
      Measures& sum = inverted.paths.measures(id);
      for (CallerWalk& walk : walks) {
        Measures part = tree.paths[walk.from].measures;
        if (recursive[walk.from]) {
          part.total = 0;
          part.usage.reset();
          part.counts.clear();
          for (const profiles::Tally& tally : profiles::tallies) part.*tally.total = 0;
        }
        sum.merge(part);
        walk.at = tree.paths[walk.at].parent;
      }
      sum.total = std::max(sum.total, sum.self);
      for (const profiles::Tally& tally : profiles::tallies)
        sum.*tally.total = std::max(sum.*tally.total, sum.*tally.self);
      if (inverted.paths[id].level < levels) to_expand.emplace_back(id, std::move(walks));
    }
  }
  return inverted;
}

}  // namespace zonetrace::trace
